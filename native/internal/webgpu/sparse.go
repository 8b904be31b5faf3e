package webgpu

import (
	"cmp"

	"lmcipher/shared/backend/subspace"
)

// The sparse projection is cheap enough to apply as a matrix is read, and its transpose
// as soon as a matrix's gradient is known. So no chunk needs a copy of the model, and
// many fit in a batch.

type sparseBuffers struct {
	// places has, for each chunk, a word for each row of each tensor, stack by stack.
	places buffer
	// matrixGradient has room for each chunk's gradient of one matrix. partialSums
	// is S×parts×dim, and collects Pᵀ times the gradients.
	matrixGradient, partialSums buffer
}

// sparseChange returns the change to a tensor of a stack.
func (p *projection) sparseChange(s *stack, position int) sparseChange {
	return sparseChange{
		places:  view{buffer: p.places, at: s.rowsBefore + position*s.rows, row: 1, outer: p.weights.rows},
		columns: view{col: 1},
		theta:   view{buffer: p.theta, at: p.head.Dim(), outer: p.dim},
		dim:     p.backboneDim(),
	}
}

// asMatrix views a stack of vectors in b as a matrix, with a row for each and padding at its end.
func (p *projection) asMatrix(s *stack, b buffer, stride int) tensor {
	t := newTensor(b, len(s.members), s.pitch, stride)
	t.change = p.sparseChange(s, 0)
	return t
}

func (p *projection) projectSparse() {
	p.places = p.alloc(p.chunks, p.weights.rows)
	for _, s := range p.weights.stacks {
		rows := len(s.members) * s.rows
		p.each("sparse_places", rows, p.chunks, params{s.rows, s.rowsBefore, p.weights.rows, s.keysAt(), p.keyStride, p.backboneDim()},
			whole(p.places).moving(p.chunks*rows), whole(p.keys))
		if s.vector {
			p.embed(p.tuned[s], p.asMatrix(s, s.base, 0), buffer{}, len(s.members), 1, false)
		}
	}
}

// sparseParts returns the number of partial sums in the transpose. They let more
// threads share the work than θ has coordinates.
func (p *projection) sparseParts() int {
	threads := min(1<<17, p.bindingLimit)
	return min(max(threads/p.backboneDim(), 1), 64)
}

// startSparseTranspose records the start of a backward pass whose largest matrix has that many weights.
func (p *projection) startSparseTranspose(largest int) {
	p.matrixGradient, p.partialSums = p.alloc(p.chunks, largest), p.alloc(p.chunks, p.sparseParts(), p.backboneDim())
	p.zero(p.partialSums)
}

// collect records adding Pᵀ times the first cols columns of a gradient to the partial
// sums. places says which tensor it is of. If indices has a size, it says which rows.
func (p *projection) collect(grad tensor, cols int, places view, indices buffer) {
	dim, parts := p.backboneDim(), p.sparseParts()
	p.eachRowRange(grad.buffer, grad.rows, grad.cols, p.chunks, grad.outer, func(low, high int, part buffer) {
		p.each("sparse_transpose", parts*dim, p.chunks,
			params{high - low, cols, grad.cols, grad.outer, indices.size > 0, places.at + low, places.outer, dim, parts},
			whole(p.partialSums).moving(2*p.partialSums.size), whole(part), whole(p.places).moving(p.chunks*(high-low)), whole(cmp.Or(indices, p.unread)))
	})
}

// transposeSparse collects the vectors' gradients. The backward pass has collected the others.
func (p *projection) transposeSparse(gradient buffer) {
	for _, s := range p.weights.stacks {
		if s.vector {
			grad := p.asMatrix(s, p.tuned[s], s.base.size)
			p.collect(grad, s.cols, grad.change.places, buffer{})
		}
	}
	dst := view{buffer: gradient, at: p.head.Dim(), outer: p.dim}
	p.sumColumns(dst, p.partialSums, p.sparseParts(), p.backboneDim(), p.chunks, subspace.Sparse{}.Scale())
}
