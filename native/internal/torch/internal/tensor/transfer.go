//go:build torch

package tensor

import (
	"fmt"
	"unsafe"

	"github.com/sugarme/gotch/libtch"
)

// These are libtorch's numbers for the types of elements.
const kindInt16, kindInt32, kindInt64, kindFloat32 = 2, 3, 4, 6

// An Element is a type that a tensor can hold.
type Element interface {
	int16 | int32 | int64 | float32
}

func kind[E Element]() int {
	switch any(E(0)).(type) {
	case int16:
		return kindInt16
	case int32:
		return kindInt32
	case int64:
		return kindInt64
	}
	return kindFloat32
}

// As converts t's elements to Es.
func As[E Element](t Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgTotype(out, t.c, int32(kind[E]())) })
}

// Traffic counts copies between the host and the device. On CUDA each of them,
// an upload too, waits for the device to finish all that it was asked before.
type Traffic struct{ Uploads, UploadedBytes, Downloads int }

var traffic Traffic

// TakeTraffic returns the traffic since it was last called. It may be called between Runs.
func TakeTraffic() Traffic {
	taken := traffic
	traffic = Traffic{}
	return taken
}

// Upload copies data to the device. With no shape it gives a vector.
func Upload[E Element](data []E, shape ...int) Tensor {
	if len(shape) == 0 {
		shape = []int{len(data)}
	}
	if count(shape) != len(data) {
		panic(fmt.Sprintf("%d values do not have the shape %v", len(data), shape))
	}
	traffic.Uploads++
	traffic.UploadedBytes += len(data) * int(unsafe.Sizeof(data[0]))
	return KeepResult(func() Tensor {
		host := temporaries.adopt(libtch.AtTensorOfData(unsafe.Pointer(&data[0]), int64s(shape), uint(len(shape)), uint(unsafe.Sizeof(data[0])), kind[E]()))
		return result(func(out resultPointer) { libtch.AtgTo(out, host.c, targetDevice) })
	})
}

// Download copies t, whose elements must be Es, from the device.
func Download[E Element](t Tensor) []E {
	traffic.Downloads++
	data := make([]E, count(t.Shape()))
	libtch.AtCopyData(t.c, unsafe.Pointer(&data[0]), uint(len(data)), uint(unsafe.Sizeof(data[0])))
	check()
	return data
}

// Shape returns the length of each dimension.
func (t Tensor) Shape() []int {
	rank := libtch.AtDim(t.c)
	check()
	lengths := make([]int64, rank+1) // a scalar too needs an address
	libtch.AtShape(t.c, unsafe.Pointer(&lengths[0]))
	check()
	shape := make([]int, rank)
	for i := range shape {
		shape[i] = int(lengths[i])
	}
	return shape
}

func count(shape []int) int {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return n
}

func int64s(shape []int) []int64 {
	lengths := make([]int64, len(shape))
	for i, length := range shape {
		lengths[i] = int64(length)
	}
	return lengths
}
