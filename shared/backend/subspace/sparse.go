package subspace

import (
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// Sparse is a Backbone in which each weight adds one signed coordinate of θ. The
// seed gives each row of each tensor a sign and a starting index in θ, and the row
// adds the coordinates from there on, wrapping round. Projecting and transposing then
// run at the speed of a copy.
type Sparse struct{ Seed Seed }

// Scale is the factor on each coordinate, and so the most that a weight moves.
func (Sparse) Scale() float32 { return 1.0 / 128 }

// Stream returns the generator that has a word for each row of a tensor.
func (s Sparse) Stream(tensor int) Stream { return s.Seed.Stream(firstBackboneStream + tensor) }

// places returns a function that says where in a θ of dim coordinates a row of
// the tensor starts, and whether it subtracts them.
func (s Sparse) places(tensor, dim int) func(row int) (at int, negative bool) {
	stream := s.Stream(tensor)
	return func(row int) (int, bool) {
		word := stream.Word(uint32(row))
		return int(word>>1) % dim, word&1 != 0
	}
}

// eachRun calls f for each run of n consecutive weights, from element, that takes
// n consecutive coordinates, from coordinate.
func (s Sparse) eachRun(index int, t gpt.Tensor, dim int, f func(element, coordinate, n int, scale float32)) {
	place := s.places(index, dim)
	for row := range t.Rows {
		at, negative := place(row)
		scale := s.Scale()
		if negative {
			scale = -scale
		}
		for col := 0; col < t.Cols; at = 0 {
			n := min(t.Cols-col, dim-at)
			f(row*t.Cols+col, at, n, scale)
			col += n
		}
	}
}

// Project implements Backbone.
func (s Sparse) Project(t kernel.Threads, dst, base []gpt.Tensor, theta []float32) {
	t.Each(len(base), func(_, i int) {
		s.eachRun(i, base[i], len(theta), func(element, coordinate, n int, scale float32) {
			run := dst[i].Data[element:][:n]
			base[i].Read(run, element)
			kernel.Axpy(run, theta[coordinate:][:n], scale)
		})
	})
}

// Transpose implements Backbone.
func (s Sparse) Transpose(t kernel.Threads, dTheta []float32, grad []gpt.Tensor) {
	// Each tensor has a sum of its own, so that the total does not depend on threads.
	parts := kernel.NewMat(len(grad), len(dTheta))
	t.Each(len(grad), func(_, i int) {
		s.eachRun(i, grad[i], len(dTheta), func(element, coordinate, n int, scale float32) {
			kernel.Axpy(parts.Row(i)[coordinate:], grad[i].Data[element:][:n], scale)
		})
	})
	clear(dTheta)
	for i := range grad {
		kernel.Axpy(dTheta, parts.Row(i), 1)
	}
}
