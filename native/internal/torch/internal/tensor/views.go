//go:build torch

package tensor

import "github.com/sugarme/gotch/libtch"

// Reshape gives t a shape in which one length may be -1. It copies only if it must.
func (t Tensor) Reshape(shape ...int) Tensor {
	return result(func(out resultPointer) { libtch.AtgReshape(out, t.c, int64s(shape), len(shape)) })
}

// Narrow views n entries of a dimension, from start.
func (t Tensor) Narrow(dim, start, n int) Tensor {
	return result(func(out resultPointer) { libtch.AtgNarrow(out, t.c, int64(dim), int64(start), int64(n)) })
}

// At views entry i of the first dimension.
func (t Tensor) At(i int) Tensor {
	return result(func(out resultPointer) { libtch.AtgSelect(out, t.c, 0, int64(i)) })
}

// Permute views the dimensions in another order.
func (t Tensor) Permute(order ...int) Tensor {
	return result(func(out resultPointer) { libtch.AtgPermute(out, t.c, int64s(order), len(order)) })
}

// Repeat views t, whose first dimension has n entries or one, as having n.
func (t Tensor) Repeat(n int) Tensor {
	shape := append([]int{n}, t.Shape()[1:]...)
	return result(func(out resultPointer) { libtch.AtgExpand(out, t.c, int64s(shape), len(shape), 0) })
}

// T views t with its last two dimensions swapped.
func (t Tensor) T() Tensor {
	return result(func(out resultPointer) { libtch.AtgTranspose(out, t.c, -2, -1) })
}

// Windows views a vector as a matrix whose row i is the n elements from i on.
func (t Tensor) Windows(n int) Tensor {
	return result(func(out resultPointer) { libtch.AtgUnfold(out, t.c, 0, int64(n), 1) })
}

// Detach views t without its history, so that no gradient passes through.
func (t Tensor) Detach() Tensor {
	return result(func(out resultPointer) { libtch.AtgDetach(out, t.c) })
}
