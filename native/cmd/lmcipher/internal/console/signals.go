package console

import (
	"context"
	"os"
	"os/signal"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"lmcipher/native/internal/safefile"
)

// ExitSignal is added to the number of the signal that ended the program, to give its exit status.
const ExitSignal = 128

// pendingSignals receives the same signals as ExitOnSignal, for AwaitPendingSignal to look at.
var pendingSignals = make(chan os.Signal, 1)

// cancelOnSignal, if set, is called at the next signal, and the program does not exit.
var cancelOnSignal atomic.Pointer[context.CancelFunc]

// cancelled is closed once that has happened.
var cancelled = make(chan struct{})

// ExitOnSignal makes a signal end the program at once, even inside a read or a
// prompt, which a cancelled context could not interrupt. It leaves no unfinished output.
func ExitOnSignal() {
	// A closed pipe then fails a write, and the usual clean-up follows.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
			signal.Notify(pendingSignals, s)
		}
	}
	markCancelled := sync.OnceFunc(func() { close(cancelled) })
	go func() {
		for s := range signals {
			if cancel := cancelOnSignal.Swap(nil); cancel != nil {
				(*cancel)()
				markCancelled()
				continue
			}
			safefile.Abandon()
			screen.restore()
			Notice("interrupted")
			os.Exit(ExitSignal + int(s.(syscall.Signal)))
		}
	}()
}

// StopGracefully lets a command wind down. Until the returned function is called,
// the first signal cancels the returned context, and only a second ends the program.
func StopGracefully(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	cancelOnSignal.Store(&cancel)
	return ctx, func() {
		cancelOnSignal.CompareAndSwap(&cancel, nil)
		cancel()
	}
}

// AwaitPendingSignal does not return if a signal is on its way. Ctrl-C also kills
// whatever feeds our pipe, and the early end of input must not pass for the end
// of the message. Under StopGracefully it returns once the context is cancelled.
func AwaitPendingSignal() {
	time.Sleep(5 * time.Millisecond) // the kernel signals a process group one by one
	signal.Stop(pendingSignals)      // this waits for a delivery in flight
	if len(pendingSignals) > 0 {
		<-cancelled
	}
}
