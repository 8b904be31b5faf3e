package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type place = func(reg.Register) Mem

func (s isa) elementwise() {
	s.begin("axpy", "func(dst, x []float32, a float32)")
	dst, x, a := pointer("dst"), pointer("x"), s.splat("a")
	s.each(func(_ int, at place) {
		v := s.load(at(dst))
		VFMADD231PS(at(x), a, v)
		VMOVUPS(v, at(dst))
	})
	end()

	s.begin("affine", "func(dst, x []float32, a, b float32)")
	dst, x, a = pointer("dst"), pointer("x"), s.splat("a")
	b := s.splat("b")
	s.each(func(_ int, at place) {
		v := s.load(at(x))
		VFMADD213PS(b, a, v)
		VMOVUPS(v, at(dst))
	})
	end()

	s.begin("mul", "func(dst, x, y []float32)")
	dst, x = pointer("dst"), pointer("x")
	y := pointer("y")
	s.each(func(_ int, at place) {
		v := s.load(at(x))
		VMULPS(at(y), v, v)
		VMOVUPS(v, at(dst))
	})
	end()

	s.begin("mulAdd", "func(dst, x, y, z []float32)")
	dst, x, y = pointer("dst"), pointer("x"), pointer("y")
	z := pointer("z")
	s.each(func(_ int, at place) {
		v := s.load(at(z))
		VFMADD231PS(at(y), s.load(at(x)), v)
		VMOVUPS(v, at(dst))
	})
	end()

	s.begin("pairMax", "func(dst, x, y []float32)")
	dst, x, y = pointer("dst"), pointer("x"), pointer("y")
	s.each(func(_ int, at place) {
		v := s.load(at(x))
		VMAXPS(at(y), v, v)
		VMOVUPS(v, at(dst))
	})
	end()
}

// reduce runs body over x, then folds every lane with op and returns the result.
func (s isa) reduce(start float32, op func(...Op), body func(acc reg.VecVirtual, at place)) {
	returnFloat(s.fold(op, s.accumulate(start, body)))
}

// accumulate runs body over x with one accumulator for each vector of a block.
func (s isa) accumulate(start float32, body func(acc reg.VecVirtual, at place)) []reg.VecVirtual {
	acc := make([]reg.VecVirtual, block/s.lanes)
	for i := range acc {
		acc[i] = s.load(constant(start))
	}
	s.each(func(part int, at place) { body(acc[part], at) })
	return acc
}

// fold joins the first block of lanes in acc with op, into the first lane of its result.
func (s isa) fold(op func(...Op), acc []reg.VecVirtual) reg.Register {
	other, folded, half := YMM(), YMM(), XMM()
	if s.lanes == block {
		VEXTRACTF64X4(U8(1), acc[0], other)
	} else {
		other = acc[1]
	}
	op(other, acc[0].AsY(), folded)
	low := folded.AsX()
	VEXTRACTF128(U8(1), folded, half)
	op(half, low, low)
	VMOVHLPS(low, low, half)
	op(half, low, low)
	VMOVSHDUP(low, half)
	op(half, low, low)
	return low
}

func returnFloat(x reg.Register) {
	VZEROUPPER()
	Store(x, ReturnIndex(0))
	RET()
}

func (s isa) reductions() {
	s.begin("sum", "func(x []float32) float32")
	x := pointer("x")
	s.reduce(0, VADDPS, func(acc reg.VecVirtual, at place) { VADDPS(at(x), acc, acc) })

	s.begin("dot", "func(x, y []float32) float32")
	x = pointer("x")
	y := pointer("y")
	s.reduce(0, VADDPS, func(acc reg.VecVirtual, at place) { VFMADD231PS(at(y), s.load(at(x)), acc) })

	s.begin("max", "func(x []float32) float32")
	x = pointer("x")
	s.reduce(float32(math.Inf(-1)), VMAXPS, func(acc reg.VecVirtual, at place) { VMAXPS(at(x), acc, acc) })
}

// exp returns e^v, and overwrites v. It splits v into k·ln 2 + r, sums the
// series of e^r and multiplies by 2^k. Clamping to ±60 keeps results, and what
// is computed from them, clear of the slow denormal range.
func (s isa) exp(v reg.VecVirtual) reg.VecVirtual {
	const round = 1<<23 + 1<<22 // adding this leaves the nearest integer in the low bits
	// With v as the second source, a NaN in v comes through.
	VMINPS(v, s.load(constant(60)), v)
	VMAXPS(v, s.load(constant(-60)), v)
	shifted, k := s.load(constant(round)), s.vec()
	VFMADD231PS(constant(math.Log2E), v, shifted)
	VSUBPS(constant(round), shifted, k)
	const ln2High = 0.693359375 // few enough bits that k·ln2High is exact
	VFNMADD231PS(constant(ln2High), k, v)
	VFNMADD231PS(constant(math.Ln2-ln2High), k, v)
	p := s.load(constant(1.0 / 720))
	for _, c := range []float32{1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1} {
		VFMADD213PS(constant(c), v, p)
	}
	VPSLLD(U8(23), shifted, shifted)
	VPADDD(constant(1), shifted, shifted)
	VMULPS(shifted, p, p)
	return p
}

// sigmoid returns σ(a·x + b·x³), where σ is the logistic function, and x².
func (s isa) sigmoid(x, a, b reg.VecVirtual) (sigma, square reg.VecVirtual) {
	square = s.vec()
	VMULPS(x, x, square)
	u := s.load(a)
	VFNMSUB231PS(b, square, u)
	VMULPS(x, u, u)
	e := s.exp(u)
	sigma = s.load(constant(1))
	VADDPS(sigma, e, e)
	VDIVPS(e, sigma, sigma)
	return sigma, square
}

func (s isa) activations() {
	s.begin("expSum", "func(x []float32, shift float32) float32")
	x, shift := pointer("x"), s.splat("shift")
	s.reduce(0, VADDPS, func(acc reg.VecVirtual, at place) {
		v := s.load(at(x))
		VSUBPS(shift, v, v)
		e := s.exp(v)
		VMOVUPS(e, at(x))
		VADDPS(e, acc, acc)
	})

	s.begin("gate", "func(dst, x []float32, a, b float32)")
	a, b := s.splat("a"), s.splat("b")
	dst := pointer("dst")
	x = pointer("x")
	s.each(func(_ int, at place) {
		v := s.load(at(x))
		sigma, _ := s.sigmoid(v, a, b)
		VMULPS(sigma, v, v)
		VMOVUPS(v, at(dst))
	})
	end()

	s.begin("gateBackward", "func(grad, x []float32, a, b float32)")
	a, b = s.splat("a"), s.splat("b")
	tripleB := s.vec()
	VMULPS(constant(3), b, tripleB)
	grad := pointer("grad")
	x = pointer("x")
	s.each(func(_ int, at place) {
		v := s.load(at(x))
		sigma, square := s.sigmoid(v, a, b)
		slope := s.load(a)
		VFMADD231PS(tripleB, square, slope)
		VMULPS(v, slope, slope)
		spread := s.load(sigma)
		VFNMADD231PS(sigma, sigma, spread)
		VFMADD231PS(spread, slope, sigma)
		VMULPS(at(grad), sigma, sigma)
		VMOVUPS(sigma, at(grad))
	})
	end()
}
