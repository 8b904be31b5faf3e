//go:build torch

// Package tensor makes gotch safe to compute with. Start with Run: everything
// else here may be used only inside the function given to it.
//
// It builds on gotch's lowest layer, libtch. The layers above cost 100 KB of Go
// heap for each tensor, and importing them creates a cache folder or exits.
package tensor

// #include <stdlib.h>
import "C"

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"unsafe"

	"github.com/sugarme/gotch/libtch"

	"lmcipher/native/internal/torch/internal/device"
)

// jobs returns the queue of the one thread that calls libtorch, whose error state is per thread.
var jobs = sync.OnceValue(func() chan<- func() {
	queue := make(chan func())
	go func() {
		runtime.LockOSThread()
		for job := range queue {
			job()
		}
	}()
	return queue
})

// Run calls f on libtorch's thread, unless ctx ends before its turn comes. An
// operation that fails ends f by a panic, and Run returns the error. The tensors
// that f made are freed, but for those in a Pool. f must not call Run.
func Run(ctx context.Context, f func() error) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	done := make(chan error, 1)
	select {
	case jobs() <- func() { done <- guarded(f) }:
		return <-done
	case <-ctx.Done():
		return ctx.Err()
	}
}

// guarded runs f, frees its temporary tensors, and turns check's panic into an error.
func guarded(f func() error) (err error) {
	defer func() {
		if failure := recover(); failure != nil {
			err = fmt.Errorf("libtorch back end: %v", failure)
		}
	}()
	defer Release(Mark())
	if err := prepare(); err != nil {
		return err
	}
	return f()
}

// check panics if the last call to gotch failed.
func check() {
	if message := unsafe.Pointer(libtch.GetAndResetLastErr()); message != nil {
		defer C.free(message)
		// The other lines are a C++ stack trace.
		line, _, _ := strings.Cut(C.GoString((*C.char)(message)), "\n")
		panic(line)
	}
}

// gotch numbers CUDA devices from 0.
const cpu, firstGPU = -1, 0

// targetDevice is where every tensor lives.
var targetDevice int32 = cpu

// MayTuneMalloc allows device.ReuseMemory, if it is set before the first Run.
var MayTuneMalloc bool

var prepare = sync.OnceValue(func() error {
	if err := device.Prepare(); err != nil {
		return err
	}
	gpus := libtch.AtcCudaDeviceCount()
	check()
	if gpus > 0 {
		targetDevice = firstGPU
	} else if MayTuneMalloc {
		device.ReuseMemory()
	}
	return checkFloat32(Tensor.MatMul)
})

// checkFloat32 returns an error if a matrix product rounds its inputs, whichever
// setting or variable caused that. TF32 keeps 10 bits of a fraction, and float32 23.
func checkFloat32(multiply func(a, b Tensor) Tensor) error {
	// The size is large enough for tensor cores, and every partial sum is exact in float32.
	const size, value = 256, 1 + 1.0/(1<<12)
	product := Download[float32](multiply(Full(value, size, size), Full(1, size, size)))
	if slices.ContainsFunc(product, func(x float32) bool { return x != size*value }) {
		return errors.New("libtorch multiplies matrices in less than float32 precision; set NVIDIA_TF32_OVERRIDE=0")
	}
	return nil
}

// OnGPU reports whether tensors live on a CUDA device.
func OnGPU() bool { return targetDevice != cpu }
