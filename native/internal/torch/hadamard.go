//go:build torch

package torch

import (
	"math/bits"

	"lmcipher/native/internal/torch/internal/tensor"
)

// hadamard does Walsh-Hadamard transforms as a few matrix products, each of which
// transforms one digit of the index.
type hadamard struct {
	block, radixBits int
	// matrix is 1×n×n, for the largest digit. Its corners are the smaller digits' matrices.
	matrix tensor.Tensor
}

// leadingRadix is the size of a digit that is transformed by itself, to cut a vector into parts.
const leadingRadix = 16

func (s settings) newHadamard(pool *tensor.Pool) hadamard {
	digitBits := 2*s.radixBits - 1
	indices := bitsOfIntegers(1<<digitBits, digitBits)
	parities := tensor.As[int32](indices.MatMul(indices.T())).And(1)
	return hadamard{s.block, s.radixBits, pool.Keep(tensor.As[float32](parities).Times(-2).Plus(1).Reshape(1, 1<<digitBits, -1))}
}

// A pingPong holds values that pass back and forth between two vectors.
type pingPong struct{ now, spare tensor.Tensor }

// view returns the start of a vector in a shape.
func view(vector tensor.Tensor, shape ...int) tensor.Tensor {
	n := 1
	for _, length := range shape {
		n *= length
	}
	return vector.Narrow(0, 0, n).Reshape(shape...)
}

// multiply sets p to the given number of the Hadamard matrix's rows times each matrix of x, a view of p.now.
func (h hadamard) multiply(p *pingPong, rows int, x tensor.Tensor) {
	shape := x.Shape()
	view(p.spare, shape[0], rows, shape[2]).SetProducts(h.matrix.Narrow(1, 0, rows).Narrow(2, 0, shape[1]).Repeat(shape[0]), x)
	p.now, p.spare = p.spare, p.now
}

// transform transforms n vectors of a length. It takes off leading digits until a
// vector fits a block, and then finishes one block at a time.
func (h hadamard) transform(p *pingPong, n, length int) {
	for length > h.block {
		h.multiply(p, leadingRadix, view(p.now, n, leadingRadix, length/leadingRadix))
		n, length = n*leadingRadix, length/leadingRadix
	}
	together := h.block / length
	if n <= together {
		h.transformBlock(p, n, length)
		return
	}
	for from := 0; from < n; from += together {
		mark, some := tensor.Mark(), min(together, n-from)
		values := p.now.Narrow(0, from*length, some*length)
		block := pingPong{values, p.spare}
		if h.transformBlock(&block, some, length); block.now != values {
			values.Set(view(block.now, some*length))
		}
		tensor.Release(mark)
	}
}

// transformBlock is transform for a block. Each product takes the last digit of the
// index and moves it to the front, so that the last leaves the digits in order.
func (h hadamard) transformBlock(p *pingPong, n, length int) {
	for left := bits.Len(uint(length - 1)); left > 0; {
		digitBits := left / max(left/h.radixBits, 1)
		radix := 1 << digitBits
		h.multiply(p, radix, view(p.now, n, length/radix, radix).T())
		left -= digitBits
	}
}

// A cut is a transform of which only the first entries matter. It is done as one over
// the first digit, which has parts values, and then one of partLength in each of those used.
// The padding of a model's tensors, over a third of all entries, then costs one product only.
type cut struct{ parts, used, partLength int }

func newCut(length, entries int) cut {
	parts := min(leadingRadix, length)
	partLength := length / parts
	return cut{parts, (entries + partLength - 1) / partLength, partLength}
}

// kept returns the entries of a vector that are computed.
func (c cut) kept() int { return c.used * c.partLength }

// shorten transforms n vectors, and leaves the kept entries of each.
func (h hadamard) shorten(p *pingPong, n int, c cut) {
	h.multiply(p, c.used, view(p.now, n, c.parts, c.partLength))
	h.transform(p, n*c.used, c.partLength)
}

// lengthen is the transpose of shorten.
func (h hadamard) lengthen(p *pingPong, n int, c cut) {
	h.transform(p, n*c.used, c.partLength)
	h.multiply(p, c.parts, view(p.now, n, c.used, c.partLength))
}
