//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"math/bits"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
)

// A trunkKind is which projection changes the trunk, if any.
type trunkKind int

const (
	frozen trunkKind = iota
	sparse
	fastfood
	unknown
)

func kindOf(trunk subspace.Trunk) trunkKind {
	switch trunk.(type) {
	case nil:
		return frozen
	case subspace.Sparse:
		return sparse
	case *subspace.Fastfood:
		return fastfood
	}
	return unknown
}

// A lane's keys are keyWords words for the head, and as many for each tensor of a tuned trunk.
const keyWords = 13

// appendKeys appends a lane's keys, in the order that the shaders read them.
func appendKeys(keys []uint32, space subspace.Space, tensors int) []uint32 {
	add := func(words ...uint32) { keys = append(append(keys, words...), make([]uint32, keyWords-len(words))...) }
	reader, offsets := space.Head.Streams()
	add(reader[0], reader[1], offsets[0], offsets[1])
	for k := range tensors {
		switch trunk := space.Trunk.(type) {
		case subspace.Sparse:
			stream := trunk.Stream(k)
			add(stream[:]...)
		case *subspace.Fastfood:
			signs, shuffle, gaussians := trunk.Streams(k)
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

// A projection records P and its transpose, for S lanes.
type projection struct {
	*program
	shape
	tensors     []gpt.Tensor
	base, tuned map[string]buffer
	theta       buffer // S×dim
	keys        buffer // S×keyLane
	keyLane     int
	// Fastfood's table, its short transform and its long one.
	gaussians, short, long buffer
}

func (p *projection) headDim() int  { return p.head.Dim() }
func (p *projection) trunkDim() int { return p.dim - p.head.Dim() }

func (p *projection) allocate() {
	p.theta, p.keyLane = p.alloc(p.lanes, p.dim), keyWords
	if p.kind != frozen {
		p.tuned, p.keyLane = map[string]buffer{}, keyWords*(1+len(p.tensors))
		longest := 0
		for _, t := range p.tensors {
			p.tuned[t.Name], longest = p.alloc(p.lanes, len(t.Data)), max(longest, len(t.Data))
		}
		if p.kind == fastfood {
			table := make([]float32, len(subspace.Gaussians()))
			for i, g := range subspace.Gaussians() {
				table[i] = float32(g) / subspace.GaussianUnit
			}
			p.gaussians = p.constant(table)
			p.short, p.long = p.alloc(p.lanes, subspace.PowerOfTwo(p.trunkDim())), p.alloc(p.lanes, subspace.PowerOfTwo(longest))
		}
	}
	p.keys = p.alloc(p.lanes, p.keyLane)
}

// load uploads the first lanes' keys and coordinates. A nil θ is zeros.
func (p *projection) load(n int, lane func(i int) (subspace.Space, []float32)) {
	keys, thetas := make([]uint32, 0, n*p.keyLane), make([]float32, n*p.dim)
	for i := range n {
		space, theta := lane(i)
		keys = appendKeys(keys, space, len(p.tensors))
		copy(thetas[i*p.dim:][:p.dim], theta)
	}
	write(&p.arena, p.keys, keys)
	write(&p.arena, p.theta, thetas)
}

// project records setting tuned to base + Pθ.
func (p *projection) project() {
	for k, t := range p.tensors {
		n, keyAt := len(t.Data), keyWords*(1+k)
		tuned, base := byItem(p.tuned[t.Name], 1, n), byItem(p.base[t.Name], 1, 0)
		switch p.kind {
		case sparse:
			p.each("sparse", n, p.lanes, params{t.Cols, n, keyAt, p.keyLane, p.headDim(), p.dim, p.trunkDim(), float32(subspace.SparseScale)},
				tuned, base, whole(p.theta), whole(p.keys))
		case fastfood:
			length, period, common := p.fastfoodSizes(k)
			p.each("fastfood_signs", period, p.lanes, params{p.trunkDim(), 0, period, p.headDim(), p.dim, keyAt, p.keyLane, false},
				whole(p.short), whole(p.theta), whole(p.keys))
			p.hadamard(p.short, period)
			p.each("fastfood_gather", length, p.lanes, common, byItem(p.long, 1, length), whole(p.short), whole(p.keys), whole(p.gaussians))
			p.hadamard(p.long, length)
			p.each("add", n, p.lanes, params{n, length}, tuned, base, byItem(p.long, 1, length))
		}
	}
}

func (p *projection) fastfoodSizes(k int) (length, period int, common params) {
	length = subspace.PowerOfTwo(len(p.tensors[k].Data))
	period = min(subspace.PowerOfTwo(p.trunkDim()), length)
	return length, period, params{length, bits.Len(uint(length-1))/2 + 1, period, keyWords * (1 + k), p.keyLane}
}

// maxParts is the most parts that a sum onto θ is cut into, so that many threads share it.
const maxParts = 64

// transpose records adding Pᵀ·grads to the trunk's part of gradient (S×dim).
func (p *projection) transpose(gradient buffer, grads map[string]buffer) {
	dim := p.trunkDim()
	most := max(min(maxParts, subspace.PowerOfTwo(p.window/p.lanes/subspace.PowerOfTwo(dim)+1)/2), 1)
	sums := p.alloc(p.lanes, most, subspace.PowerOfTwo(dim))
	for k, t := range p.tensors {
		n, keyAt := len(t.Data), keyWords*(1+k)
		if p.kind == sparse {
			parts := min(most, (t.Rows+15)/16)
			p.windows(grads[t.Name], t.Rows, t.Cols, p.lanes, func(low, high int, run operand) {
				p.each("sparse_transpose", parts*dim, p.lanes, params{t.Cols, n, keyAt, p.keyLane, dim, parts, (t.Rows + parts - 1) / parts, low, high},
					whole(sums), run, whole(p.keys))
			})
			p.sumColumns(columnSum{
				dst: gradient, at: p.headDim(), stride: p.dim, x: sums, rows: parts, cols: dim, lanes: p.lanes,
				scale: subspace.SparseScale, accumulate: true,
			})
			continue
		}
		length, period, common := p.fastfoodSizes(k)
		parts := min(most, length/period)
		p.fill(p.long, length, p.lanes, grads[t.Name], n)
		p.hadamard(p.long, length)
		p.windows(p.long, length, 1, p.lanes, func(low, high int, run operand) {
			p.each("fastfood_scatter", parts*period, p.lanes, append(common, parts*period, low, high), whole(sums), run, whole(p.keys), whole(p.gaussians))
		})
		p.sumColumns(columnSum{dst: p.short, x: sums, rows: parts, cols: period, lanes: p.lanes})
		p.hadamard(p.short, period)
		p.each("fastfood_signs", min(dim, period), p.lanes, params{dim, p.headDim(), p.dim, 0, period, keyAt, p.keyLane, true},
			whole(gradient), whole(p.short), whole(p.keys))
	}
}

// hadamard records the transform of each lane of x.
func (p *projection) hadamard(x buffer, length int) {
	// Stages within reach fit one dispatch. A lane longer than that runs alone.
	reach := min(length, p.window, longestLane)
	for stride := 1; stride < reach; stride *= 16 {
		radix := min(16, reach/stride)
		p.each("hadamard", length/radix, p.lanes, params{stride, radix, length}, byItem(x, radix, length))
	}
	for stride := reach; stride < length; stride *= 2 {
		for at := 0; at < length; at += 2 * stride {
			p.each("hadamard_pair", stride, 1, nil, operand{buffer: x, at: at, step: 1}, operand{buffer: x, at: at + stride, step: 1})
		}
	}
}

// longestLane is what one dispatch of the transform covers when its radix is 2.
const longestLane = (maxGroups + 1) * threads
