package webgpu

import (
	"cmp"
	"slices"

	"lmcipher/shaders"
	"lmcipher/shared/backend/subspace"
)

// A view is a batch of strided matrices in a buffer. Element (i, j) of matrix
// o is at at + i·row + j·col + o·outer.
type view struct {
	buffer
	at, row, col, outer int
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

// A product is c = a·b + bias, where a is m×k and b is k×n, for outers matrices. A zero
// outers means 1, and the bias may be left out.
type product struct {
	c, a, b, bias   view
	m, n, k, outers int
	// accumulate adds the old c.
	accumulate bool
	sparse     sparseChange
	fused      fusedActivation
}

// A sparseChange is the sparse projection of a θ of dim coordinates, to be added to b
// as it is read. For each element of b its views give the place of the tensor's row, the
// column in the tensor (by its index alone), and where θ starts. It is absent if dim is 0.
type sparseChange struct {
	places, columns, theta view
	dim                    int
}

// A fusedActivation is done to a product as it is stored. shaders/include/matmul.wgsl
// explains the fields.
type fusedActivation struct {
	pass, kind   int
	gated, keepC bool
	x, d         buffer
}

// These are the values of fusedActivation.pass, besides 0 for none.
const activate, activateBackward = 1, 2

// maxDepth is the greatest k of one launch. llvmpipe silently ends a thread's loops
// after about 65,535 iterations in all.
const maxDepth = 1 << 14

// These are a product's four axes.
const depthAxis, rowAxis, colAxis, outerAxis = 0, 1, 2, 3

func (g *product) extents() [4]*int { return [4]*int{&g.k, &g.m, &g.n, &g.outers} }

// A stridedView is one of a product's views, and its stride along each axis.
type stridedView struct {
	*view
	strides [4]int
}

// These give a view the shape of b, k×n, and of c, m×n.
func likeB(v *view) stridedView { return stridedView{v, [4]int{v.row, 0, v.col, v.outer}} }
func likeC(v *view) stridedView { return stridedView{v, [4]int{0, v.row, v.col, v.outer}} }

// views returns a, b, c and the bias, and then the views of the sparse change.
func (g *product) views() []stridedView {
	return []stridedView{
		{&g.a, [4]int{g.a.col, g.a.row, 0, g.a.outer}}, likeB(&g.b), likeC(&g.c), likeC(&g.bias),
		likeB(&g.sparse.places), likeB(&g.sparse.columns), likeB(&g.sparse.theta),
	}
}

// windowed is how many of a product's views are bound only where it uses them.
const windowed = 4

// window returns the part of the buffer to bind, which starts at an aligned place, and
// the number of distinct elements there. widest is the axis that spans most of it.
func (v stridedView) window(extents [4]*int) (bound buffer, elements, widest int) {
	skip := v.at % alignment
	length, elements, spans := skip+1, 1, make([]int, len(extents))
	for axis, extent := range extents {
		spans[axis] = (*extent - 1) * v.strides[axis]
		if length += spans[axis]; v.strides[axis] > 0 {
			elements *= *extent
		}
	}
	return v.slice(v.at-skip, length), elements, slices.Index(spans, slices.Max(spans))
}

func (g *product) flops() int { return 2 * g.m * g.n * g.k * g.outers }

// matmul records a product, halving it until each part is within the device's limits.
func (p *program) matmul(g product) {
	g.outers = max(g.outers, 1)
	for _, v := range g.views()[:windowed] {
		if bound, _, widest := v.window(g.extents()); bound.size > p.bindingLimit {
			p.halve(g, widest)
			return
		}
	}
	switch kernel, groups := p.chooseMatmul(g); {
	case g.k > maxDepth:
		p.halve(g, depthAxis)
	case groups[2] > maxGroups:
		p.halve(g, outerAxis)
	case max(groups[0], groups[1]) > maxGroups || g.flops() > maxLaunchFlops:
		sizes := []int{rowAxis: g.m, colAxis: g.n, outerAxis: g.outers}
		p.halve(g, slices.Index(sizes, slices.Max(sizes)))
	default:
		kernel.Sparse = g.sparse.dim > 0
		p.launchProduct(kernel, groups, g)
	}
}

func (p *program) launchProduct(kernel shaders.Kernel, groups [3]int, g product) {
	c := cost{flops: g.flops()}
	bind := func(v stridedView, standIn buffer) buffer {
		if v.size == 0 {
			return standIn
		}
		bound, elements, _ := v.window(g.extents())
		c.moved += elements
		return bound
	}
	var values params
	var bindings []buffer
	for i, v := range g.views() {
		at := v.at
		if i < windowed {
			at, bindings = at%alignment, append(bindings, bind(v, p.unread))
		}
		values = append(values, at, v.row, v.col, v.outer)
	}
	f, x, d := g.fused, g.c, g.c
	x.buffer, d.buffer = f.x, f.d
	bindings = append(bindings, cmp.Or(g.sparse.places.buffer, p.unread), cmp.Or(g.sparse.theta.buffer, p.unread), bind(likeC(&x), p.unread), bind(likeC(&d), p.unwritten))
	if g.accumulate {
		c.moved += g.m * g.n * g.outers
	}
	values = append(values, g.m, g.n, g.k, g.bias.size > 0, g.accumulate, f.pass, f.kind, f.gated, f.keepC, g.sparse.dim, subspace.Sparse{}.Scale())
	p.launch(kernel, groups, c, values, bindings...)
}

// halve records a product as two, cut along one of its axes.
func (p *program) halve(g product, axis int) {
	first, second := g, g
	half := *g.extents()[axis] / 2
	*first.extents()[axis] = half
	*second.extents()[axis] -= half
	for _, v := range second.views() {
		v.at += half * v.strides[axis]
	}
	if axis == depthAxis { // what follows the sum waits for its second half
		first.bias, first.fused, second.accumulate = view{}, fusedActivation{}, true
	}
	p.matmul(first)
	p.matmul(second)
}

// chooseMatmul returns a kernel and its numbers of workgroups.
func (p *program) chooseMatmul(g product) (shaders.Kernel, [3]int) {
	// In the direct and the tiled kernel, a thread computes a block of 4×4 elements.
	blocks := ceilDiv(g.m, 4) * ceilDiv(g.n, 4)
	switch {
	case p.tiled && g.m <= 32 && g.k >= 64 && blocks*g.outers < 1<<16: // a large GPU runs about that many threads at once
		return shaders.Kernel{Name: "matmul_vector", Size: 256}, [3]int{ceilDiv(g.n, 8), ceilDiv(g.m, 4), g.outers}
	case !p.tiled || min(g.m, g.n) < 16: // most of a tile would be empty
		return shaders.Kernel{Name: "matmul_direct", Size: 64}, [3]int{ceilDiv(blocks, 64), 1, g.outers}
	}
	// Tiles of 64×64 read less memory than those of 32×32, but a large GPU needs some
	// hundreds of workgroups to be busy.
	side := 16
	if min(g.m, g.n) <= 32 || ceilDiv(g.m, 64)*ceilDiv(g.n, 64)*g.outers < 256 {
		side = 8
	}
	return shaders.Kernel{Name: "matmul_tiled", Size: side}, [3]int{ceilDiv(g.n, 4*side), ceilDiv(g.m, 4*side), g.outers}
}
