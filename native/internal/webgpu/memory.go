//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

// A buffer holds size 32-bit values on the device, at first all zero.
type buffer struct {
	handle *wgpu.Buffer
	size   int
}

// An arena owns buffers that are freed together. It keeps its first error in err and
// then allocates nothing more, so that a long recording need check only once, at the end.
type arena struct {
	*gpu
	buffers []*wgpu.Buffer
	floats  int
	err     error
}

func (a *arena) fail(err error) { a.err = cmp.Or(a.err, err) }

// alloc returns a buffer for kernels, whose size is the product of the dimensions.
func (a *arena) alloc(dimensions ...int) buffer {
	size := 1
	for _, d := range dimensions {
		size *= d
	}
	return a.allocFor(wgpu.BufferUsageStorage|wgpu.BufferUsageCopySrc|wgpu.BufferUsageCopyDst, size)
}

func (a *arena) allocFor(usage wgpu.BufferUsage, size int) buffer {
	size = max(size, 4) // a binding holds at least one element of any type
	if size > a.maxBuffer {
		a.fail(fmt.Errorf("the model needs a buffer of %d MiB, and %s allows %d", size>>18, a.name, a.maxBuffer>>18))
	}
	if a.err != nil {
		return buffer{size: size}
	}
	handle, err := a.device.CreateBuffer(&wgpu.BufferDescriptor{Usage: usage, Size: uint64(4 * size)})
	if a.fail(err); err == nil {
		a.buffers, a.floats = append(a.buffers, handle), a.floats+size
	}
	return buffer{handle, size}
}

// write queues an upload to the start of a buffer, for the next submission.
func write[T float32 | int32 | uint32](a *arena, b buffer, values []T) {
	if a.err == nil && len(values) > 0 {
		a.fail(a.queue.WriteBuffer(b.handle, 0, bytesOf(values)))
	}
}

// constant returns a new buffer that the next submission will fill with values.
func (a *arena) constant(values []float32) buffer {
	b := a.alloc(len(values))
	write(a, b, values)
	return b
}

func (a *arena) free() {
	// Destroying a buffer with an upload pending would make the next submission abort.
	a.queue.Submit()
	a.wait()
	for _, b := range a.buffers {
		b.Destroy()
		b.Release()
	}
	a.buffers, a.floats = nil, 0
}
