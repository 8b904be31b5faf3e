package webgpu

import (
	"math/bits"
	"slices"

	"lmcipher/shaders"
	"lmcipher/shared/backend/subspace"
)

// Fastfood gives a tensor of N weights the first N entries of H·G·Π·H·B·θ, whose outer
// transform H has the padded length L. The passes of a transform can go in any order. The
// one whose rows lie furthest apart, the top pass, goes next to G·Π, and computes those as
// it reads or writes. Every other pass stays within short blocks, and skips those past N.
// So a whole transform moves a few times N floats, and nothing of length L is stored.

// tileFloats returns what a workgroup transforms at once, 16 floats for each thread. A
// software adapter takes long over each workgroup's memory.
func (o kernelOptions) tileFloats() int {
	if o.tiled {
		return 1 << 12
	}
	return 1 << 8
}

// A hadamardPass is the stages of a transform that combine rows elements, which lie stride apart.
type hadamardPass struct{ rows, stride int }

// block returns the length of the runs that the pass stays within.
func (h hadamardPass) block() int { return h.rows * h.stride }

func log2(powerOfTwo int) int { return bits.Len(uint(powerOfTwo - 1)) }

// hadamardPasses cuts a transform into as few passes as it can, shortest stride first.
func (o kernelOptions) hadamardPasses(length int) []hadamardPass {
	tile := o.tileFloats()
	mostStages := min(log2(tile), 10) // on a real GPU this leaves at least four neighbouring floats in a tile's row
	passes := []hadamardPass{{min(length, tile), 1}}
	for stride := tile; stride < length; stride = passes[len(passes)-1].block() {
		stages := log2(length / stride)
		passes = append(passes, hadamardPass{1 << (stages / ceilDiv(stages, mostStages)), stride})
	}
	return passes
}

// outerPasses returns the passes for a tensor of n weights. A small tensor's top pass has no stages.
func (o kernelOptions) outerPasses(n int) (lower []hadamardPass, top hadamardPass) {
	passes := o.hadamardPasses(subspace.PowerOfTwo(n))
	if len(passes) == 1 {
		return passes, hadamardPass{1, passes[0].rows}
	}
	return passes[:len(passes)-1], passes[len(passes)-1]
}

// fastfoodPitch returns the room that a tensor of n weights needs to be transformed in place.
func (o kernelOptions) fastfoodPitch(n int) int {
	_, top := o.outerPasses(n)
	return roundUp(n, max(top.stride, alignment))
}

type fastfoodBuffers struct {
	gaussians buffer
	// short has a period of H·B·θ for each chunk and each tensor of one stack.
	short buffer
}

// period returns the length of the inner transform for a stack's tensors.
func (p *projection) period(s *stack) int {
	return subspace.PowerOfTwo(min(p.backboneDim(), s.weights()))
}

// shortFloats returns what short must hold for a stack.
func (p *projection) shortFloats(s *stack) int { return p.chunks * len(s.members) * p.period(s) }

func (p *projection) projectFastfood() {
	most := 0
	for _, s := range p.weights.stacks {
		most = max(most, p.shortFloats(s))
	}
	p.gaussians, p.short = p.constant(new(subspace.Fastfood).Gaussians()), p.alloc(most)
	for _, s := range p.weights.stacks {
		p.signs(s, p.theta, false)
		p.transformShort(s)
		p.topPass("fastfood_gather", s, p.shortFloats(s), p.short)
		lower, _ := p.outerPasses(s.weights())
		for i, pass := range slices.Backward(lower) {
			run := lowerPass(s, p.tuned[s], pass)
			if run.readable, run.writable = run.writable, run.readable; i == 0 {
				run.base = s.base
			}
			p.hadamard(run)
		}
	}
}

func (p *projection) transposeFastfood(gradient buffer) {
	allSums, allPeaks := p.alloc(2, p.short.size), p.alloc(p.chunks, len(p.weights.stackOf))
	for _, s := range p.weights.stacks {
		sums, peaks := allSums.slice(0, 2*p.shortFloats(s)), allPeaks.slice(0, p.chunks*len(s.members))
		p.zero(sums)
		p.zero(peaks)
		lower, _ := p.outerPasses(s.weights())
		for i, pass := range lower {
			run := lowerPass(s, p.tuned[s], pass)
			if i == len(lower)-1 {
				run.peaks = peaks
			}
			p.hadamard(run)
		}
		p.topPass("fastfood_scatter", s, 2*sums.size, sums, peaks)
		p.each("fastfood_sums", len(s.members)*p.period(s), p.chunks, params{len(s.members), p.period(s), p.peakUnits(s)},
			whole(p.short).moving(p.shortFloats(s)), whole(sums), whole(peaks))
		p.transformShort(s)
		p.signs(s, gradient, true)
	}
}

// signs records B, from θ to short, or backward from short to θ's gradient.
func (p *projection) signs(s *stack, theta buffer, backward bool) {
	p.each("fastfood_signs", p.period(s), p.chunks, params{len(s.members), p.period(s), p.backboneDim(), p.head.Dim(), p.dim, s.keysAt(), p.keyStride, backward},
		whole(p.short).moving(p.shortFloats(s)), whole(theta), whole(p.keys))
}

// transformShort records the inner transform.
func (p *projection) transformShort(s *stack) {
	period := p.period(s)
	for _, pass := range p.hadamardPasses(period) {
		p.hadamard(hadamardRun{hadamardPass: pass, x: p.short, tensors: len(s.members), pitch: period, readable: period, writable: period})
	}
}

// A hadamardRun is a pass over each chunk's tensors in x. shaders/hadamard.wgsl explains
// the fields. base and peaks may be left out.
type hadamardRun struct {
	hadamardPass
	x, base, peaks                     buffer
	tensors, pitch, readable, writable int
}

// lowerPass returns a pass over a stack in the transpose, which spreads its weights to whole blocks.
func lowerPass(s *stack, x buffer, pass hadamardPass) hadamardRun {
	return hadamardRun{
		hadamardPass: pass, x: x, tensors: len(s.members), pitch: s.pitch,
		readable: roundUp(s.weights(), pass.stride), writable: roundUp(s.weights(), pass.block()),
	}
}

func (p *projection) hadamard(r hadamardRun) {
	if r.block() > p.bindingLimit {
		p.failAsTooLarge("hadamard")
	}
	copies := p.chunks * r.tensors
	p.eachRowRange(r.x, max(r.readable, r.writable), 1, copies, r.pitch, func(low, high int, part buffer) {
		readable, writable := max(min(r.readable, high)-low, 0), max(min(r.writable, high)-low, 0)
		c := cost{flops: copies * (high - low) * log2(r.rows), moved: copies * (readable + writable)}
		base, peaks := p.unread, p.unwritten
		if r.base.size > 0 {
			base, c.moved = r.base.slice(low, part.size), c.moved+copies*writable
		}
		if r.peaks.size > 0 {
			peaks = r.peaks
		}
		p.launchPass("hadamard", r.hadamardPass, high-low, r.tensors, c,
			params{r.pitch, r.tensors, readable, writable, r.base.size > 0, r.peaks.size > 0}, part, base, peaks)
	})
}

// launchPass records a kernel that includes hadamard.wgsl, over that many elements of each tensor.
func (p *projection) launchPass(kernel string, pass hadamardPass, elements, tensors int, c cost, values params, bindings ...buffer) {
	const enoughGroups, mostTilesPerGroup = 1024, 8
	columns := min(p.tileFloats()/pass.rows, pass.stride)
	tiles := elements / (pass.rows * columns)
	groups := min(ceilDiv(tiles, min(max(tiles*tensors*p.chunks/enoughGroups, 1), mostTilesPerGroup)), maxGroups)
	p.launch(shaders.Kernel{Name: kernel, Size: p.tileFloats() / 16}, [3]int{groups, p.chunks, tensors}, c,
		append(params{pass.rows, pass.stride, log2(columns), tiles, groups}, values...), bindings...)
}

// peakUnits returns the integer that the top pass's greatest input stands for in the
// transpose. A term is a sum of at most all the rows, times a Gaussian factor under 4,
// and must fit in 31 bits.
func (p *projection) peakUnits(s *stack) float32 {
	_, top := p.outerPasses(s.weights())
	return float32(int(1) << 29 / top.rows)
}

// topPass records fastfood_gather or fastfood_scatter on a stack. It moves that many
// floats in the other buffers. A tensor that is too long for one binding takes the whole
// pass once for each part.
func (p *projection) topPass(kernel string, s *stack, moved int, others ...buffer) {
	const flopsPerElement = 64 // mostly the integer arithmetic of G and Π
	_, top := p.outerPasses(s.weights())
	copies, length := p.chunks*len(s.members), top.block()
	p.eachRowRange(p.tuned[s], roundUp(s.weights(), top.stride), 1, copies, s.pitch, func(low, high int, part buffer) {
		p.launchPass(kernel, top, length, len(s.members), cost{flops: flopsPerElement * copies * length, moved: copies*(high-low) + moved},
			params{s.pitch, len(s.members), low, high, log2(length)/2 + 1, p.period(s), s.keysAt(), p.keyStride, p.peakUnits(s)},
			append([]buffer{p.keys, p.gaussians, part}, others...)...)
	})
}
