package fileio

import (
	"errors"
	"runtime"
	"syscall"
)

// IsBrokenPipe reports whether a write failed because the pipe's reader has gone.
func IsBrokenPipe(err error) bool {
	if runtime.GOOS == "windows" {
		const errorBrokenPipe, errorNoData, errorPipeNotConnected syscall.Errno = 109, 232, 233
		return errors.Is(err, errorBrokenPipe) || errors.Is(err, errorNoData) || errors.Is(err, errorPipeNotConnected)
	}
	return errors.Is(err, syscall.EPIPE)
}
