//go:build torch

package tensor

import "github.com/sugarme/gotch/libtch"

// A resultPointer is where gotch puts a result.
type resultPointer = *libtch.Ctensor

// result makes a call to gotch, and returns its result as a temporary tensor.
func result(call func(resultPointer)) Tensor {
	var out libtch.Ctensor
	call(&out)
	return temporaries.adopt(out)
}

func handles(tensors []Tensor) []libtch.Ctensor {
	list := make([]libtch.Ctensor, len(tensors))
	for i, t := range tensors {
		list[i] = t.c
	}
	return list
}

// Empty allocates elements of any value.
func Empty[E Element](shape ...int) Tensor {
	return result(func(out resultPointer) {
		libtch.AtgEmpty(out, int64s(shape), len(shape), int32(kind[E]()), targetDevice)
	})
}

// Full allocates floats of one value.
func Full(value float64, shape ...int) Tensor {
	scalar := libtch.AtsFloat(value)
	defer libtch.AtsFree(scalar)
	return result(func(out resultPointer) {
		libtch.AtgFull(out, int64s(shape), len(shape), scalar, kindFloat32, targetDevice)
	})
}

// Concat joins tensors along a dimension.
func Concat(dim int, parts ...Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgCat(out, handles(parts), len(parts), int64(dim)) })
}

// Add broadcasts, as Sub and Mul do.
func (t Tensor) Add(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgAdd(out, t.c, u.c) })
}

// Sub returns t - u.
func (t Tensor) Sub(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgSub(out, t.c, u.c) })
}

// Mul multiplies element by element.
func (t Tensor) Mul(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgMul(out, t.c, u.c) })
}

// Div divides element by element.
func (t Tensor) Div(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgDiv(out, t.c, u.c) })
}

// Less returns booleans that say where t < u.
func (t Tensor) Less(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgLtTensor(out, t.c, u.c) })
}

// Choose returns yes where t is true, and no elsewhere.
func (t Tensor) Choose(yes, no Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgWhereSelf(out, t.c, yes.c, no.c) })
}

// MatMul multiplies matrices, or batches of them.
func (t Tensor) MatMul(u Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgMatmul(out, t.c, u.c) })
}

// AddProduct returns t + a·b, for matrices.
func (t Tensor) AddProduct(a, b Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgAddmm(out, t.c, a.c, b.c) })
}

// AddProducts returns t + scale·a·b, for batches of matrices.
func (t Tensor) AddProducts(scale float64, a, b Tensor) Tensor {
	beta, alpha := libtch.AtsFloat(1), libtch.AtsFloat(scale)
	defer libtch.AtsFree(beta)
	defer libtch.AtsFree(alpha)
	return result(func(out resultPointer) { libtch.AtgBaddbmm(out, t.c, a.c, b.c, beta, alpha) })
}

// Sum adds up a dimension, which goes.
func (t Tensor) Sum(dim int) Tensor {
	return result(func(out resultPointer) { libtch.AtgSumDimIntlist(out, t.c, []int64{int64(dim)}, 1, 0, kindFloat32) })
}

// Max returns the greatest element of each row, and its column. NaN is greatest.
func (t Tensor) Max() (values, columns Tensor) {
	var out [2]libtch.Ctensor
	libtch.AtgMaxDim(&out[0], t.c, -1, 0)
	return temporaries.adopt(out[0]), temporaries.adopt(out[1])
}

// Rows returns the entries of the first dimension that a vector lists. As with
// Pick, its gradient is an atomic sum on CUDA, so t must have no history.
func (t Tensor) Rows(indices Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgIndexSelect(out, t.c, 0, indices.c) })
}

// SumBags returns a matrix whose row i is the sum, in order, of t's rows
// indices[starts[i]:starts[i+1]]. The last bag runs to the end of indices.
func (t Tensor) SumBags(indices, starts Tensor) Tensor {
	const sum = 0
	var out [4]libtch.Ctensor
	libtch.AtgEmbeddingBag(&out[0], t.c, indices.c, starts.c, 0, sum, 0, nil, 0)
	for _, c := range out[1:] {
		temporaries.adopt(c)
	}
	return temporaries.adopt(out[0])
}

// Pick returns, for each row, the elements in the columns that its row of int64s lists.
func (t Tensor) Pick(columns Tensor) Tensor {
	return result(func(out resultPointer) { libtch.AtgGather(out, t.c, -1, columns.c, 0) })
}

// Upper returns t with zeros below a diagonal, counted rightwards from the main one.
func (t Tensor) Upper(diagonal int) Tensor {
	return result(func(out resultPointer) { libtch.AtgTriu(out, t.c, int64(diagonal)) })
}

// OverlapAdd returns a vector of the given length, to which row i of t is added from i·step on.
func (t Tensor) OverlapAdd(length, step int) Tensor {
	width := int64(t.Shape()[1])
	return result(func(out resultPointer) {
		libtch.AtgUnfoldBackward(out, t.c, []int64{int64(length)}, 1, 0, width, int64(step))
	})
}
