//go:build unix

package console

import (
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
)

var suspendForbidden atomic.Bool

// Go cannot give SIGTSTP its default action back, so from the first prompt on we do the stopping.
var handleSuspend = sync.OnceFunc(func() {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGTSTP)
	go func() {
		for range signals {
			if !suspendForbidden.Load() {
				_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP)
			}
		}
	}()
})

// forbidSuspend ignores Ctrl-Z until the returned function is called. A shell
// that resumes us leaves echo on, which would show a passphrase.
func forbidSuspend() (allow func()) {
	suspendForbidden.Store(true)
	handleSuspend()
	return func() { suspendForbidden.Store(false) }
}
