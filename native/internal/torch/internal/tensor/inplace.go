//go:build torch

package tensor

import "github.com/sugarme/gotch/libtch"

// The methods in this file overwrite their receiver, which may be a view. On the
// CPU a large new tensor costs more in page faults than most operations on it.

// Set copies u, converting its elements.
func (t Tensor) Set(u Tensor) {
	libtch.AtCopy_(t.c, u.c)
	check()
}

// Clear sets t to zero.
func (t Tensor) Clear() { result(func(out resultPointer) { libtch.AtgZero_(out, t.c) }) }

// SetSum sets t to a + b. Either may be t.
func (t Tensor) SetSum(a, b Tensor) {
	result(func(out resultPointer) { libtch.AtgAddOut(out, t.c, a.c, b.c) })
}

// MulBy multiplies t by u, element by element.
func (t Tensor) MulBy(u Tensor) { result(func(out resultPointer) { libtch.AtgMul_(out, t.c, u.c) }) }

// SetProducts sets t to a·b, for batches of matrices.
func (t Tensor) SetProducts(a, b Tensor) {
	result(func(out resultPointer) { libtch.AtgBmmOut(out, t.c, a.c, b.c) })
}

// SetRows sets t to source.Rows(indices).
func (t Tensor) SetRows(source, indices Tensor) {
	result(func(out resultPointer) { libtch.AtgIndexSelectOut(out, t.c, source.c, 0, indices.c) })
}

// AddRows is the transpose of Rows: it adds row i of source to row indices[i] of
// t. The CPU adds them in order. CUDA adds them atomically, in an order that varies
// from run to run, so there SumBags must be used instead.
func (t Tensor) AddRows(indices, source Tensor) {
	result(func(out resultPointer) { libtch.AtgIndexAdd_(out, t.c, 0, indices.c, source.c) })
}

// SetPicked sets the elements that Pick(columns) would return.
func (t Tensor) SetPicked(columns Tensor, value float64) {
	scalar := libtch.AtsFloat(value)
	defer libtch.AtsFree(scalar)
	result(func(out resultPointer) { libtch.AtgScatterValue_(out, t.c, -1, columns.c, scalar) })
}
