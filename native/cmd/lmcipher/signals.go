package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"lmcipher/native/safefile"
)

// witness receives the same signals as exitOnSignal, for settleSignals to look at.
var witness = make(chan os.Signal, 1)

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
	go func() {
		s := <-signals
		safefile.Abandon()
		screen.restore()
		notice("interrupted")
		os.Exit(exitSignal + int(s.(syscall.Signal)))
	}()
}

// settleSignals does not return if a signal is on its way. Ctrl-C also kills
// whatever feeds our pipe, and the early end of input must not pass for the end
// of the message.
func settleSignals() {
	time.Sleep(5 * time.Millisecond) // the kernel signals a process group one by one
	signal.Stop(witness)             // this waits for a delivery in flight
	if len(witness) > 0 {
		select {}
	}
}
