//go:build unix

package main

import (
	"os"
	"os/signal"
	"syscall"
)

// forbidSuspend ignores Ctrl-Z until the returned function is called. A shell
// that resumes us leaves echo on, which would show a passphrase.
func forbidSuspend() (allow func()) {
	ignored := make(chan os.Signal, 1)
	signal.Notify(ignored, syscall.SIGTSTP)
	return func() { signal.Stop(ignored) }
}
