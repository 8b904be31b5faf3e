//go:build torch

package torch

import "lmcipher/native/internal/torch/internal/tensor"

// A scatter is the transpose of tensor.Rows: it adds each row of source to the row of
// dst that its target names. It always adds in the same order, so that runs repeat to the bit.
type scatter func(dst, source tensor.Tensor)

// newScatter takes a vector of targets, which are less than n.
func (s settings) newScatter(targets tensor.Tensor, n int) scatter {
	if !s.sortedSums {
		return func(dst, source tensor.Tensor) { dst.AddRows(targets, source) }
	}
	sorted, order := tensor.As[int64](targets).Sort()
	starts := sorted.CountLess(tensor.Range[int64](n))
	return func(dst, source tensor.Tensor) {
		defer tensor.Release(tensor.Mark())
		dst.SetSum(dst, source.SumBags(order, starts))
	}
}
