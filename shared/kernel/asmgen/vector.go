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

// operand returns a constant for use inside a loop. AVX-512 has the registers to hold it.
func (s isa) operand(x float32) Op {
	if s.lanes == block {
		return s.load(constant(x))
	}
	return constant(x)
}

// exp must come before a loop. It returns what emits e^v there, and overwrites v. That
// splits v into k·ln 2 + r, sums the series of e^r and multiplies by 2^k. Clamping to ±60
// keeps results, and what is computed from them, clear of the slow denormal range.
func (s isa) exp() func(v reg.VecVirtual) reg.VecVirtual {
	const ln2High = 0.693359375 // few enough bits that k·ln2High is exact
	// Adding round leaves the nearest integer in the low bits, with the bias of a float's exponent.
	high, low, round := s.operand(60), s.operand(-60), s.operand(1<<23+1<<22+127)
	log2E, ln2, ln2Low := s.operand(math.Log2E), s.operand(ln2High), s.operand(math.Ln2-ln2High)
	var series []Op
	for _, c := range []float32{1.0 / 720, 1.0 / 120, 1.0 / 24, 1.0 / 6, 0.5, 1, 1} {
		series = append(series, s.operand(c))
	}
	return func(v reg.VecVirtual) reg.VecVirtual {
		// With v as the second source, a NaN in v comes through.
		VMINPS(v, s.load(high), v)
		VMAXPS(v, s.load(low), v)
		shifted, k := s.load(round), s.vec()
		VFMADD231PS(log2E, v, shifted)
		VSUBPS(round, shifted, k)
		VFNMADD231PS(ln2, k, v)
		VFNMADD231PS(ln2Low, k, v)
		p := s.load(series[0])
		for _, c := range series[1:] {
			VFMADD213PS(c, v, p)
		}
		VPSLLD(U8(23), shifted, shifted)
		VMULPS(shifted, p, p)
		return p
	}
}

// sigmoid must come before a loop. It returns what emits σ(a·x + b·x³) there, where σ is the logistic function, and x².
func (s isa) sigmoid(a, b reg.VecVirtual) func(x reg.VecVirtual) (sigma, square reg.VecVirtual) {
	exp, one := s.exp(), s.load(constant(1))
	return func(x reg.VecVirtual) (sigma, square reg.VecVirtual) {
		square = s.vec()
		VMULPS(x, x, square)
		u := s.load(a)
		VFNMSUB231PS(b, square, u)
		VMULPS(x, u, u)
		sigma = exp(u)
		VADDPS(one, sigma, sigma)
		VDIVPS(sigma, one, sigma)
		return sigma, square
	}
}

func (s isa) activations() {
	s.begin("expSum", "func(x []float32, shift float32) float32")
	x, shift, exp := pointer("x"), s.splat("shift"), s.exp()
	s.reduce(0, VADDPS, func(acc reg.VecVirtual, at place) {
		v := s.load(at(x))
		VSUBPS(shift, v, v)
		e := exp(v)
		VMOVUPS(e, at(x))
		VADDPS(e, acc, acc)
	})

	s.begin("gate", "func(dst, x []float32, a, b float32)")
	a, b := s.splat("a"), s.splat("b")
	dst, sigmoid := pointer("dst"), s.sigmoid(a, b)
	x = pointer("x")
	s.each(func(_ int, at place) {
		v := s.load(at(x))
		sigma, _ := sigmoid(v)
		VMULPS(sigma, v, v)
		VMOVUPS(v, at(dst))
	})
	end()

	s.begin("gateBackward", "func(grad, x []float32, a, b float32)")
	a, b = s.splat("a"), s.splat("b")
	tripleB := s.vec()
	VMULPS(constant(3), b, tripleB)
	grad, sigmoid := pointer("grad"), s.sigmoid(a, b)
	x = pointer("x")
	s.each(func(_ int, at place) {
		v := s.load(at(x))
		sigma, square := sigmoid(v)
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
