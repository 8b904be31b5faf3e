//go:build cgo && (linux || darwin) && (amd64 || arm64)

package webgpu

/*
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int report_to;
static struct sigaction previous;

// park tells Go of the abort. abort ends the process if its handler returns, so this never does.
static void park(int signal) {
	if (write(report_to, "", 1) == 1) {
		for (;;) pause();
	}
}

static void arm(int fd) {
	struct sigaction action = {.sa_handler = park, .sa_flags = SA_ONSTACK};
	report_to = fd;
	sigaction(SIGABRT, &action, &previous);
}

static void disarm(void) { sigaction(SIGABRT, &previous, NULL); }
*/
import "C"

import (
	"os"
	"sync"
)

// The signal handler writes a byte to abortPipe, upon which aborts is closed.
var (
	aborts    = make(chan struct{})
	abortPipe = sync.OnceValue(func() *os.File {
		r, w, err := os.Pipe()
		if err != nil {
			return nil // the handler's write then fails, and abort goes ahead
		}
		go func() {
			_, _ = r.Read(make([]byte, 1))
			close(aborts)
		}()
		return w
	})
)

// catchAbort makes a thread that calls abort block for ever, rather than end the
// process, until disarm is called. A Go handler could not: it has to return.
func catchAbort() (aborted <-chan struct{}, disarm func()) {
	C.arm(C.int(abortPipe().Fd()))
	return aborts, func() { C.disarm() }
}
