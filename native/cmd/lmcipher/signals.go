package main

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

// witness receives the same signals as exitOnSignal, for settleSignals to look at.
var witness = make(chan os.Signal, 1)

// graceful, if set, takes the next signal in place of the exit.
var graceful atomic.Pointer[context.CancelFunc]

// survived is closed once a signal has been taken that way.
var survived = make(chan struct{})

// exitOnSignal makes a signal end the program at once, even inside a read or a
// prompt, which a cancelled context could not interrupt. It leaves no unfinished output.
func exitOnSignal() {
	// A closed pipe then fails a write, and the usual clean-up follows.
	signal.Ignore(syscall.SIGPIPE)
	signals := make(chan os.Signal, 1)
	for _, s := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(signals, s)
			signal.Notify(witness, s)
		}
	}
	survive := sync.OnceFunc(func() { close(survived) })
	go func() {
		for s := range signals {
			if cancel := graceful.Swap(nil); cancel != nil {
				(*cancel)()
				survive()
				continue
			}
			safefile.Abandon()
			screen.restore()
			notice("interrupted")
			os.Exit(exitSignal + int(s.(syscall.Signal)))
		}
	}()
}

// stopGracefully lets a command wind down. Until the returned function is called,
// the first signal cancels the returned context, and only a second ends the program.
func stopGracefully(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	graceful.Store(&cancel)
	return ctx, func() {
		graceful.CompareAndSwap(&cancel, nil)
		cancel()
	}
}

// settleSignals does not return if a signal is on its way. Ctrl-C also kills
// whatever feeds our pipe, and the early end of input must not pass for the end
// of the message. Under stopGracefully it returns once the context is cancelled.
func settleSignals() {
	time.Sleep(5 * time.Millisecond) // the kernel signals a process group one by one
	signal.Stop(witness)             // this waits for a delivery in flight
	if len(witness) > 0 {
		<-survived
	}
}
