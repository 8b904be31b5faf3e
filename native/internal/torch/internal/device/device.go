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

// Version returns libtorch's version.
func Version() string { return C.GoString(C.lmcipher_version()) }

// GPUName names the first CUDA device.
func GPUName() string {
	var name [256]C.char
	if C.lmcipher_gpu_name(&name[0], C.int(len(name)-1)) != 0 {
		return "CUDA device 0"
	}
	return C.GoString(&name[0])
}
