//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import "slices"

// A view is a batch of strided matrices in a buffer. Element (i, j) of matrix
// (o, n) is at at + i·row + j·col + o·outer + n·inner.
type view struct {
	buffer
	at, row, col, outer, inner int
}

// matrices views a buffer as one rows×cols matrix after another.
func matrices(b buffer, rows, cols int) view {
	return view{buffer: b, row: cols, col: 1, outer: rows * cols}
}

// t returns the transpose.
func (v view) t() view {
	v.row, v.col = v.col, v.row
	return v
}

// A product is c = scale·a·b, where a is m×k and b is k×n, for outers×inners
// matrices. A zero scale, outers or inners means 1.
type product struct {
	c, a, b, bias           view
	m, n, k, outers, inners int
	scale                   float32
	// accumulate adds the old c.
	accumulate bool
}

// maxDepth is the greatest k of one launch. llvmpipe silently ends a thread's loops
// after about 65,535 iterations in all.
const maxDepth = 1 << 14

// An axis is one of a product's five extents, and its stride in a, b, c and bias.
type axis struct {
	extent  *int
	strides [4]int
}

func (g *product) axes() []axis {
	return []axis{
		{&g.k, [4]int{g.a.col, g.b.row, 0, 0}},
		{&g.m, [4]int{g.a.row, 0, g.c.row, 0}},
		{&g.n, [4]int{0, g.b.col, g.c.col, g.bias.col}},
		{&g.outers, [4]int{g.a.outer, g.b.outer, g.c.outer, g.bias.outer}},
		{&g.inners, [4]int{g.a.inner, g.b.inner, g.c.inner, g.bias.inner}},
	}
}

// These are indices into the result of axes.
const depthAxis, rowAxis, outerAxis = 0, 1, 3

func (g *product) views() []*view { return []*view{&g.a, &g.b, &g.c, &g.bias} }

// matmul records a product, halving it until each part is within the device's limits.
func (p *program) matmul(g product) {
	g.outers, g.inners = max(g.outers, 1), max(g.inners, 1)
	if g.scale == 0 {
		g.scale = 1
	}
	var values params
	var bindings []binding
	for i, v := range g.views() {
		// A binding starts at an aligned place, and the kernel is told the rest.
		skip, length, spans := v.at%alignment, 1, make([]int, 0, 5)
		for _, a := range g.axes() {
			spans = append(spans, (*a.extent-1)*a.strides[i])
			length += spans[len(spans)-1]
		}
		if skip+length > p.bindingLimit {
			p.halve(g, slices.Index(spans, slices.Max(spans)))
			return
		}
		// The zeros pad a view to eight words, which keeps the next one aligned to 16 bytes.
		values = append(values, skip, v.row, v.col, v.outer, v.inner, 0, 0, 0)
		bindings = append(bindings, binding{v.buffer, v.at - skip, skip + length})
	}
	if g.bias.size == 0 {
		bindings[3].buffer = p.placeholder
	}

	name, groups := p.chooseMatmul(g)
	switch {
	case g.k > maxDepth:
		p.halve(g, depthAxis)
	case groups[2] > maxGroups:
		p.halve(g, outerAxis)
	case max(groups[0], groups[1]) > maxGroups:
		p.halve(g, rowAxis)
	default:
		p.launch(name, groups, append(values, g.m, g.n, g.k, g.inners, g.scale, g.bias.size > 0, g.accumulate), bindings...)
	}
}

// halve records a product as two, cut along one of its axes.
func (p *program) halve(g product, along int) {
	first, second := g, g
	cut := second.axes()[along]
	half := *cut.extent / 2
	*first.axes()[along].extent = half
	*cut.extent -= half
	for i, v := range second.views() {
		v.at += half * cut.strides[i]
	}
	if along == depthAxis {
		second.accumulate, second.bias = true, view{}
	}
	p.matmul(first)
	p.matmul(second)
}

// chooseMatmul returns a kernel and its numbers of workgroups. All of the kernels add
// their terms in the same order, so they give the same results.
func (p *program) chooseMatmul(g product) (kernelName, [3]int) {
	ceilDiv := func(n, by int) int { return (n + by - 1) / by }
	batch := g.outers * g.inners
	// In both kernels a thread computes 4×4 elements. A matrix under 16 wide would leave most of a tile empty.
	if !p.tiled || min(g.m, g.n) < 16 {
		return kernelName{"matmul_direct", 64}, [3]int{ceilDiv(ceilDiv(g.m, 4)*ceilDiv(g.n, 4), 64), 1, batch}
	}
	// Tiles of 64×64 read less memory than those of 32×32, but a large GPU needs some
	// hundreds of workgroups to be busy.
	side := 16
	if min(g.m, g.n) <= 32 || ceilDiv(g.m, 64)*ceilDiv(g.n, 64)*batch < 256 {
		side = 8
	}
	return kernelName{"matmul_tiled", side}, [3]int{ceilDiv(g.n, 4*side), ceilDiv(g.m, 4*side), batch}
}
