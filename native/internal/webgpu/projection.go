package webgpu

import (
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// A backboneKind is which projection changes the backbone, if any.
type backboneKind int

const (
	frozen backboneKind = iota
	sparse
	fastfood
	unknown
)

func kindOf(backbone subspace.Backbone) backboneKind {
	switch backbone.(type) {
	case nil:
		return frozen
	case subspace.Sparse:
		return sparse
	case *subspace.Fastfood:
		return fastfood
	}
	return unknown
}

// A chunk's random keys are keyWords words for the head, and as many for each tensor of
// a tuned backbone, stack by stack. Fastfood needs them all (see shaders/include/fastfood.wgsl).
const keyWords = 10

// keyStride returns the words of a chunk's keys.
func (w *weights) keyStride(kind backboneKind) int {
	if kind == frozen {
		return keyWords
	}
	return keyWords * (1 + len(w.stackOf))
}

// keysAt returns where the keys of the stack's first tensor lie among a chunk's.
func (s *stack) keysAt() int { return keyWords * (1 + s.tensorsBefore) }

// setKeys fills in a chunk's keys.
func (w *weights) setKeys(keys []uint32, space subspace.Space) {
	down, offsets := space.Head.Streams()
	copy(keys, []uint32{down[0], down[1], offsets[0], offsets[1]})
	if space.Backbone == nil {
		return
	}
	for _, s := range w.stacks {
		for position, index := range s.members {
			dst := keys[s.keysAt()+position*keyWords:]
			switch backbone := space.Backbone.(type) {
			case subspace.Sparse:
				stream := backbone.Stream(index)
				copy(dst, stream[:])
			case *subspace.Fastfood:
				signs, shuffle, gaussians := backbone.Streams(index)
				copy(dst, []uint32{signs[0], signs[1], gaussians[0], gaussians[1]})
				for i := range uint32(6) {
					dst[4+i] = shuffle.Word(i)
				}
			}
		}
	}
}

// packedSpaces are a batch's keys and coordinates, as they are uploaded.
type packedSpaces struct {
	keys   []uint32
	thetas []float32
}

// packSpaces lays out n chunks. Their θ are left out if the device is to find them from zero.
func (w *weights) packSpaces(s shape, n int, chunk func(i int) (subspace.Space, []float32)) packedSpaces {
	stride := w.keyStride(s.kind)
	out := packedSpaces{keys: make([]uint32, n*stride)}
	if s.quantised.Grid == 0 {
		out.thetas = make([]float32, n*s.dim)
	}
	const costOfAKey = 256
	kernel.AllThreads().For(n, costOfAKey*stride+s.dim, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			space, theta := chunk(i)
			if w.setKeys(out.keys[i*stride:], space); out.thetas != nil {
				copy(out.thetas[i*s.dim:][:s.dim], theta)
			}
		}
	})
	return out
}

// A projection records the backbone's projection P and its transpose, for S chunks.
type projection struct {
	*program
	shape
	weights   *weights
	theta     buffer // S×dim
	keys      buffer // S×keyStride
	keyStride int
	// tuned has each chunk's own copy of a stack. The backward pass overwrites a tensor
	// there with its gradient, once it has no more use for it. Fastfood copies all stacks,
	// and Sparse only those of vectors.
	tuned map[*stack]buffer

	sparseBuffers
	fastfoodBuffers
}

func newProjection(p *program, s shape, w *weights) *projection {
	pr := &projection{program: p, shape: s, weights: w, keyStride: w.keyStride(s.kind), tuned: map[*stack]buffer{}}
	pr.theta, pr.keys = p.alloc(s.chunks, s.dim), p.alloc(s.chunks, pr.keyStride)
	for _, st := range w.stacks {
		if s.kind == fastfood || s.kind == sparse && st.vector {
			pr.tuned[st] = p.alloc(s.chunks, st.base.size)
		}
	}
	return pr
}

func (p *projection) backboneDim() int { return p.dim - p.head.Dim() }

func (p *projection) load(spaces packedSpaces) {
	write(p.program, p.keys, spaces.keys)
	write(p.program, p.theta, spaces.thetas)
}

// A tensor is the weights of one layer, or their gradient, for S chunks.
type tensor struct {
	// The chunks' matrices lie outer apart, which is 0 if they share one.
	view
	rows, cols int
	// change is still to be added to it.
	change sparseChange
}

func newTensor(b buffer, rows, cols, stride int) tensor {
	return tensor{view: view{buffer: b, row: cols, col: 1, outer: stride}, rows: rows, cols: cols}
}

// operand binds the tensor for a kernel that is told its stride.
func (t tensor) operand(chunks int) operand {
	return whole(t.slice(0, (chunks-1)*t.outer+t.rows*t.cols)).moving(chunks * t.rows * t.cols)
}

// tensor returns a tensor of the backbone with θ applied, by its index.
func (p *projection) tensor(index int) tensor {
	s, position := p.weights.locate(index)
	if tuned, ok := p.tuned[s]; ok {
		return newTensor(tuned.from(position*s.pitch), s.rows, s.cols, s.base.size)
	}
	t := newTensor(p.weights.base(index), s.rows, s.cols, 0)
	if p.kind == sparse {
		t.change = p.sparseChange(s, position)
	}
	return t
}

// project records what tensor needs.
func (p *projection) project() {
	switch p.kind {
	case sparse:
		p.projectSparse()
	case fastfood:
		p.projectFastfood()
	}
}

// transpose records setting the backbone's part of gradient (S×dim), which must be zeros,
// to Pᵀ times the gradient of the weights.
func (p *projection) transpose(gradient buffer) {
	if p.kind == sparse {
		p.transposeSparse(gradient)
	} else {
		p.transposeFastfood(gradient)
	}
}

// embed records setting dst to factor times rows of a table, or adding that. Each chunk
// takes n rows: those in indices or, if that has no size, the first n.
func (p *projection) embed(dst buffer, table tensor, indices buffer, n int, factor float32, accumulate bool) {
	c, indexed := table.change, indices.size > 0
	used := func(b buffer) operand {
		if b.size == 0 {
			return whole(p.unread)
		}
		return whole(b).moving(min(b.size, p.chunks*n*table.cols))
	}
	p.eachRowRange(table.buffer, table.rows, table.cols, p.chunks, table.outer, func(low, high int, part buffer) {
		p.each("embed", n*table.cols, p.chunks, params{
			table.cols, n, table.outer, low, high, indexed, factor, accumulate,
			c.places.at, c.places.outer, c.theta.at, c.theta.outer, c.dim, subspace.Sparse{}.Scale(),
		}, whole(dst), used(part), used(indices), used(c.places.buffer), used(c.theta.buffer))
	})
}
