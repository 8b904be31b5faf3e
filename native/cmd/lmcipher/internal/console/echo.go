//go:build linux || darwin || dragonfly || freebsd || netbsd || openbsd

package console

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

func echoIsOff(terminal *os.File) bool {
	state, err := unix.IoctlGetTermios(int(terminal.Fd()), getTermios)
	return err == nil && state.Lflag&unix.ECHO == 0
}

// readUnechoed reads a line without showing it, and returns io.EOF for Ctrl-D.
// term.ReadPassword does the same, but never returns for Ctrl-D.
func readUnechoed(terminal *os.File) (string, error) {
	fd := int(terminal.Fd())
	before, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return "", err
	}
	quiet := *before
	quiet.Lflag = quiet.Lflag&^unix.ECHO | unix.ICANON | unix.ISIG
	quiet.Iflag |= unix.ICRNL
	if err := unix.IoctlSetTermios(fd, setTermios, &quiet); err != nil {
		return "", err
	}
	defer func() { _ = unix.IoctlSetTermios(fd, setTermios, before) }()

	// One read gives one line, or what was typed before Ctrl-D.
	typed := make([]byte, terminalLine)
	n, err := terminal.Read(typed)
	if err != nil {
		return "", err
	}
	typed, whole := bytes.CutSuffix(typed[:n], []byte("\n"))
	if !whole {
		return "", io.EOF
	}
	var line []byte
	for _, c := range typed {
		if c == '\b' { // the terminal's erase key is set to another code
			line = line[:max(len(line)-1, 0)]
		} else if c != '\r' {
			line = append(line, c)
		}
	}
	return string(line), nil
}
