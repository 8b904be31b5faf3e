//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"math/bits"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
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

// A chunk's random keys are keyWords words for the head, and as many for each tensor
// of a tuned backbone. Fastfood needs all 13 (see shaders/include/fastfood.wgsl).
const keyWords = 13

// appendKeys appends a chunk's keys, in the order that the shaders read them.
func appendKeys(keys []uint32, space subspace.Space, tensors int) []uint32 {
	add := func(words ...uint32) { keys = append(append(keys, words...), make([]uint32, keyWords-len(words))...) }
	down, offsets := space.Head.Streams()
	add(down[0], down[1], offsets[0], offsets[1])
	for k := range tensors {
		switch backbone := space.Backbone.(type) {
		case subspace.Sparse:
			stream := backbone.Stream(k)
			add(stream[:]...)
		case *subspace.Fastfood:
			signs, shuffle, gaussians := backbone.Streams(k)
			a, b, c := shuffle.Word(0)|1, shuffle.Word(2)|1, shuffle.Word(4)|1
			add(signs[0], signs[1], gaussians[0], gaussians[1],
				a, shuffle.Word(1), b, shuffle.Word(3), c, shuffle.Word(5), inverse(a), inverse(b), inverse(c))
		}
	}
	return keys
}

// inverse returns the inverse of an odd number modulo 2³², by Newton's method.
func inverse(a uint32) uint32 {
	x := a
	for range 4 {
		x *= 2 - a*x
	}
	return x
}

// A projection records the backbone's projection P and its transpose, for S chunks.
type projection struct {
	*program
	shape
	tensors     []gpt.Tensor
	base, tuned map[string]buffer
	theta       buffer // S×dim
	keys        buffer // S×keyStride
	keyStride   int
	// For Fastfood, these hold the table of Gaussians, the first transform (as long as
	// θ) and the second (as long as a tensor).
	gaussians, short, long buffer
}

func (p *projection) headDim() int     { return p.head.Dim() }
func (p *projection) backboneDim() int { return p.dim - p.head.Dim() }

func (p *projection) allocate() {
	p.theta, p.keyStride = p.alloc(p.chunks, p.dim), keyWords
	if p.kind != frozen {
		p.tuned, p.keyStride = map[string]buffer{}, keyWords*(1+len(p.tensors))
		longest := 0
		for _, t := range p.tensors {
			p.tuned[t.Name], longest = p.alloc(p.chunks, t.Len()), max(longest, t.Len())
		}
		if p.kind == fastfood {
			p.gaussians = p.constant(new(subspace.Fastfood).Gaussians())
			p.short, p.long = p.alloc(p.chunks, subspace.PowerOfTwo(p.backboneDim())), p.alloc(p.chunks, subspace.PowerOfTwo(longest))
		}
	}
	p.keys = p.alloc(p.chunks, p.keyStride)
}

// load uploads the first chunks' keys and coordinates. A nil θ is zeros.
func (p *projection) load(n int, chunk func(i int) (subspace.Space, []float32)) {
	keys, thetas := make([]uint32, 0, n*p.keyStride), make([]float32, n*p.dim)
	for i := range n {
		space, theta := chunk(i)
		keys = appendKeys(keys, space, len(p.tensors))
		copy(thetas[i*p.dim:][:p.dim], theta)
	}
	write(&p.arena, p.keys, keys)
	write(&p.arena, p.theta, thetas)
}

// project records setting tuned to base + Pθ.
func (p *projection) project() {
	for k, t := range p.tensors {
		n, keyAt := t.Len(), keyWords*(1+k)
		tuned, base := byItem(p.tuned[t.Name], 1, n), byItem(p.base[t.Name], 1, 0)
		switch p.kind {
		case sparse:
			p.each("sparse", n, p.chunks, params{t.Cols, n, keyAt, p.keyStride, p.headDim(), p.dim, p.backboneDim(), subspace.Sparse{}.Scale()},
				tuned, base, whole(p.theta), whole(p.keys))
		case fastfood:
			length, period, common := p.fastfoodSizes(k)
			p.each("fastfood_signs", period, p.chunks, params{p.backboneDim(), 0, period, p.headDim(), p.dim, keyAt, p.keyStride, false},
				whole(p.short), whole(p.theta), whole(p.keys))
			p.hadamard(p.short, period)
			p.each("fastfood_gather", length, p.chunks, common, byItem(p.long, 1, length), whole(p.short), whole(p.keys), whole(p.gaussians))
			p.hadamard(p.long, length)
			p.each("add", n, p.chunks, params{n, length}, tuned, base, byItem(p.long, 1, length))
		}
	}
}

// fastfoodSizes returns the lengths of tensor k's second and first transforms, and the
// parameters that fastfood_gather and fastfood_scatter share.
func (p *projection) fastfoodSizes(k int) (length, period int, common params) {
	length = subspace.PowerOfTwo(p.tensors[k].Len())
	period = min(subspace.PowerOfTwo(p.backboneDim()), length)
	return length, period, params{length, bits.Len(uint(length-1))/2 + 1, period, keyWords * (1 + k), p.keyStride}
}

// maxParts is the most partial sums in the transpose. They let more threads share
// the work than θ has coordinates.
const maxParts = 64

// transpose records adding Pᵀ·grads to the backbone's part of gradient (S×dim).
func (p *projection) transpose(gradient buffer, grads map[string]buffer) {
	dim := p.backboneDim()
	most := max(min(maxParts, subspace.PowerOfTwo(p.bindingLimit/p.chunks/subspace.PowerOfTwo(dim)+1)/2), 1)
	sums := p.alloc(p.chunks, most, subspace.PowerOfTwo(dim))
	for k, t := range p.tensors {
		n, keyAt := t.Len(), keyWords*(1+k)
		if p.kind == sparse {
			parts := min(most, (t.Rows+15)/16)
			p.eachRowRange(grads[t.Name], t.Rows, t.Cols, p.chunks, func(low, high int, run operand) {
				p.each("sparse_transpose", parts*dim, p.chunks, params{t.Cols, n, keyAt, p.keyStride, dim, parts, (t.Rows + parts - 1) / parts, low, high},
					whole(sums), run, whole(p.keys))
			})
			p.sumColumns(columnSum{
				dst: gradient, at: p.headDim(), stride: p.dim, x: sums, rows: parts, cols: dim, chunks: p.chunks,
				scale: subspace.Sparse{}.Scale(), accumulate: true,
			})
			continue
		}
		length, period, common := p.fastfoodSizes(k)
		parts := min(most, length/period)
		p.fill(p.long, length, p.chunks, grads[t.Name], n)
		p.hadamard(p.long, length)
		p.eachRowRange(p.long, length, 1, p.chunks, func(low, high int, run operand) {
			p.each("fastfood_scatter", parts*period, p.chunks, append(common, parts*period, low, high), whole(sums), run, whole(p.keys), whole(p.gaussians))
		})
		p.sumColumns(columnSum{dst: p.short, x: sums, rows: parts, cols: period, chunks: p.chunks})
		p.hadamard(p.short, period)
		p.each("fastfood_signs", min(dim, period), p.chunks, params{dim, p.headDim(), p.dim, 0, period, keyAt, p.keyStride, true},
			whole(gradient), whole(p.short), whole(p.keys))
	}
}

// hadamard records the transform of each chunk of x.
func (p *projection) hadamard(x buffer, length int) {
	// Stages that combine elements less than reach apart run in the kernel hadamard, up to
	// four at a time. Later stages bind their two halves separately. That happens only
	// with a single chunk, since maxChunks allows no more for such long tensors.
	reach := min(length, p.bindingLimit, maxTransformLength)
	for stride := 1; stride < reach; stride *= 16 {
		radix := min(16, reach/stride)
		p.each("hadamard", length/radix, p.chunks, params{stride, radix, length}, byItem(x, radix, length))
	}
	for stride := reach; stride < length; stride *= 2 {
		for at := 0; at < length; at += 2 * stride {
			p.each("hadamard_pair", stride, 1, nil, operand{buffer: x, at: at, step: 1}, operand{buffer: x, at: at + stride, step: 1})
		}
	}
}

// maxTransformLength is the floats that one dispatch of hadamard covers when its radix is 2.
const maxTransformLength = (maxGroups + 1) * workgroupSize
