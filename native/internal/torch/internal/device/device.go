//go:build torch

// Package device has the few calls to libtorch and to NVIDIA's driver that
// gotch lacks. It is a package of its own because its C++ is slow to compile.
package device

/*
#cgo LDFLAGS: -ltorch_cpu -lc10 -ldl
#include "device.h"
*/
import "C"

import (
	"errors"
	"os"
	"strings"
)

// Prepare turns off reduced precision, and silences libtorch's warnings on the
// calling thread. It must come before any use of CUDA.
func Prepare() error {
	// NVIDIA's libraries let this variable overrule what the program asks for, and 0 forbids TF32.
	if err := os.Setenv("NVIDIA_TF32_OVERRIDE", "0"); err != nil {
		return err
	}
	if C.lmcipher_prepare() != 0 {
		return errors.New("libtorch could not be held to float32")
	}
	return nil
}

// ReuseMemory has malloc keep what one step frees for the next, as CUDA's allocator
// does. Otherwise a step on the CPU spends up to a tenth of its time in page faults.
func ReuseMemory() { C.lmcipher_reuse_memory() }

// ReturnMemory gives the system the free pages in malloc's heaps, so that a test can measure those in use.
func ReturnMemory() { C.lmcipher_return_memory() }

// Version returns libtorch's version.
func Version() string { return C.GoString(C.lmcipher_version()) }

// GPU returns the first CUDA device's name and its bytes of memory, which are 0 if the driver does not say.
func GPU() (name string, memory int) {
	var text [256]C.char
	var bytes C.size_t
	if C.lmcipher_gpu(&text[0], C.int(len(text)-1), &bytes) != 0 {
		return "CUDA device 0", 0
	}
	return C.GoString(&text[0]), int(bytes)
}

// Operations names the operations that libtorch runs during f, such as "aten::mm",
// with those that autograd and other operations call. Tests use it, one at a time.
func Operations(f func()) (names []string) {
	C.lmcipher_start_recording()
	defer func() { names = strings.Fields(C.GoString(C.lmcipher_stop_recording())) }()
	f()
	return nil
}
