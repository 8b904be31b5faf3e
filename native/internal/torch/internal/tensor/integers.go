//go:build torch

package tensor

/*
// gotch's Go wrapper of this function leaks a string on every call.
void atg_searchsorted(void *out, void *sorted, void *values, int as_int32, int right, const char *side, int length, void *sorter);

static void count_less(void *out, void *sorted, void *values) { atg_searchsorted(out, sorted, values, 0, 0, "left", 4, 0); }
*/
import "C"

import (
	"unsafe"

	"github.com/sugarme/gotch/libtch"
)

// The operations in this file are for tensors of integers, whose arithmetic wraps
// round. Plus and Times take floats too.

// withInt is result for a call that takes a number.
func withInt(n int, call func(resultPointer, libtch.Cscalar)) Tensor {
	scalar := libtch.AtsInt(int64(n))
	defer libtch.AtsFree(scalar)
	return result(func(out resultPointer) { call(out, scalar) })
}

// Range returns the vector 0, 1, … n-1.
func Range[E Element](n int) Tensor {
	return withInt(n, func(out resultPointer, end libtch.Cscalar) {
		libtch.AtgArange(out, end, int32(kind[E]()), targetDevice)
	})
}

// Plus returns t + n.
func (t Tensor) Plus(n int) Tensor {
	return withInt(n, func(out resultPointer, n libtch.Cscalar) { libtch.AtgAddScalar(out, t.c, n) })
}

// Times returns t·n.
func (t Tensor) Times(n int) Tensor {
	return withInt(n, func(out resultPointer, n libtch.Cscalar) { libtch.AtgMulScalar(out, t.c, n) })
}

// And returns the bits of t that are in mask.
func (t Tensor) And(mask int) Tensor {
	return withInt(mask, func(out resultPointer, mask libtch.Cscalar) { libtch.AtgBitwiseAnd(out, t.c, mask) })
}

// Xor broadcasts, as Mod and ShiftRightEach do.
func (t Tensor) Xor(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgBitwiseXorTensor(out, t.c, u.c) })
}

// Mod returns the remainders of t ÷ u.
func (t Tensor) Mod(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgRemainderTensor(out, t.c, u.c) })
}

// ShiftRight returns t >> n, which keeps the sign.
func (t Tensor) ShiftRight(n int) Tensor {
	return withInt(n, func(out resultPointer, n libtch.Cscalar) { libtch.AtgBitwiseRightShiftTensorScalar(out, t.c, n) })
}

// ShiftRightEach returns t >> u, which keeps the sign.
func (t Tensor) ShiftRightEach(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgBitwiseRightShift(out, t.c, u.c) })
}

// Sort returns a vector's elements in rising order, and where each was. It is stable.
func (t Tensor) Sort() (sorted, order Tensor) {
	var out [2]libtch.Ctensor
	libtch.AtgSortStable(&out[0], t.c, 1, 0, 0)
	return temporaries.adopt(out[0]), temporaries.adopt(out[1])
}

// CountLess returns, for each of values, how many elements of the sorted vector t are less.
func (t Tensor) CountLess(values Tensor) Tensor {
	return result(func(out resultPointer) {
		C.count_less(unsafe.Pointer(out), unsafe.Pointer(t.c), unsafe.Pointer(values.c))
	})
}
