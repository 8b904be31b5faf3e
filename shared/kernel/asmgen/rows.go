package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// rows emits the kernels that do several passes of work in one call.
func (s isa) rows() {
	s.vecMat()
	s.columnDots()
	s.softmax()
	s.normalise()
}

// eachColumns runs body over the slice parameter dst, two blocks at a time and then
// one. body is given a prefix for its labels and the number of vectors to compute.
// The pointers then move on by as much.
func (s isa) eachColumns(pointers []reg.Register, body func(name string, vectors int)) {
	left := Load(Param("dst").Len(), GP64())
	for _, columns := range []int{2 * block, block} {
		name := fmt.Sprint("columns", columns)
		JMP(LabelRef(name + "Test"))
		Label(name)
		body(name, columns/s.lanes)
		for _, p := range pointers {
			ADDQ(U32(4*columns), p)
		}
		SUBQ(U8(columns), left)
		Label(name + "Test")
		CMPQ(left, U8(columns))
		JGE(LabelRef(name))
	}
	end()
}

// sumInto adds n terms to the vectors at dst. Each call of term adds the next to
// the sums that it is given. Terms take turns among sets of sums, so that none waits for the last.
func (s isa) sumInto(name string, dst reg.Register, vectors int, n reg.Register, term func(sums []reg.VecVirtual)) {
	sets := make([][]reg.VecVirtual, min(8/vectors, 4))
	for i := range sets {
		for range vectors {
			sets[i] = append(sets[i], s.zero())
		}
	}
	for _, count := range []int{len(sets), 1} {
		loop := fmt.Sprint(name, "by", count)
		JMP(LabelRef(loop + "Test"))
		Label(loop)
		for _, sums := range sets[:count] {
			term(sums)
		}
		SUBQ(U8(count), n)
		Label(loop + "Test")
		CMPQ(n, U8(count))
		JGE(LabelRef(loop))
	}
	for v, sum := range sets[0] {
		for _, other := range sets[1:] {
			VADDPS(other[v], sum, sum)
		}
		VADDPS(s.vectorAt(dst, v), sum, sum)
		VMOVUPS(sum, s.vectorAt(dst, v))
	}
}

func (s isa) vectorAt(p reg.Register, i int) Mem { return Mem{Base: p, Disp: 4 * i * s.lanes} }

func clone(r reg.Register) reg.Register {
	c := GP64()
	MOVQ(r, c)
	return c
}

func (s isa) vecMat() {
	s.begin("vecMat", "func(dst, x []float32, m *float32, ldm int)")
	dst, m, ldm := pointer("dst"), Load(Param("m"), GP64()), byteStride("ldm")
	s.eachColumns([]reg.Register{dst, m}, func(name string, vectors int) {
		x, row := pointer("x"), clone(m)
		s.sumInto(name, dst, vectors, Load(Param("x").Len(), GP64()), func(sums []reg.VecVirtual) {
			factor := s.vec()
			VBROADCASTSS(Mem{Base: x}, factor)
			for v, sum := range sums {
				if v*s.lanes%block == 0 {
					PREFETCHT0(s.vectorAt(row, v).Offset(prefetchBytes))
				}
				VFMADD231PS(s.vectorAt(row, v), factor, sum)
			}
			ADDQ(U8(4), x)
			ADDQ(ldm, row)
		})
	})
}

func (s isa) columnDots() {
	s.begin("columnDots", "func(dst []float32, rows int, a *float32, lda int, b *float32, ldb int)")
	dst, a, lda, b, ldb := pointer("dst"), Load(Param("a"), GP64()), byteStride("lda"), Load(Param("b"), GP64()), byteStride("ldb")
	s.eachColumns([]reg.Register{dst, a, b}, func(name string, vectors int) {
		rowA, rowB := clone(a), clone(b)
		s.sumInto(name, dst, vectors, Load(Param("rows"), GP64()), func(sums []reg.VecVirtual) {
			for v, sum := range sums {
				VFMADD231PS(s.vectorAt(rowB, v), s.load(s.vectorAt(rowA, v)), sum)
			}
			ADDQ(lda, rowA)
			ADDQ(ldb, rowB)
		})
	})
}

// across runs body over x as reduce does, and returns the result in every lane.
func (s isa) across(start float32, op func(...Op), body func(acc reg.VecVirtual, at place)) reg.VecVirtual {
	all := s.vec()
	VBROADCASTSS(s.fold(op, s.accumulate(start, body)), all)
	return all
}

// softmax takes x in whole blocks. limits has as many floats, which are +Inf where x
// counts and -Inf where it does not.
func (s isa) softmax() {
	s.begin("softmax", "func(x []float32, limits *float32, scale float32)")
	x, limits, scale := pointer("x"), Load(Param("limits"), GP64()), s.splat("scale")
	// The minimum is the limit if x is NaN, which hides what does not count and
	// makes the whole result NaN otherwise.
	limited := func(at place) reg.VecVirtual {
		v := s.load(at(x))
		VMINPS(at(limits), v, v)
		return v
	}
	top := s.across(float32(math.Inf(-1)), VMAXPS, func(acc reg.VecVirtual, at place) { VMAXPS(limited(at), acc, acc) })
	zero, exp := s.zero(), s.exp()
	sum := s.across(0, VADDPS, func(acc reg.VecVirtual, at place) {
		v := limited(at)
		VSUBPS(top, v, v)
		VMULPS(scale, v, v)
		e, most := exp(v), s.vec()
		VMAXPS(at(limits), zero, most)
		VMINPS(e, most, e)
		VMOVUPS(e, at(x))
		VADDPS(e, acc, acc)
	})
	inverse := s.load(constant(1))
	VDIVPS(sum, inverse, inverse)
	s.each(func(_ int, at place) {
		v := s.vec()
		VMULPS(at(x), inverse, v)
		VMOVUPS(v, at(x))
	})
	end()
}

// normalise subtracts centring times the sum of x, and takes the mean square to be
// share times the sum of squares.
func (s isa) normalise() {
	s.begin("normalise", "func(dst, x []float32, centring, share, epsilon float32) float32")
	dst, x := pointer("dst"), pointer("x")
	mean := s.across(0, VADDPS, func(acc reg.VecVirtual, at place) { VADDPS(at(x), acc, acc) })
	VMULPS(s.splat("centring"), mean, mean)
	centred := func(at place) reg.VecVirtual {
		v := s.load(at(x))
		VSUBPS(mean, v, v)
		return v
	}
	square := s.fold(VADDPS, s.accumulate(0, func(acc reg.VecVirtual, at place) {
		v := centred(at)
		VFMADD231PS(v, v, acc)
	}))
	VFMADD213SS(s.splat("epsilon").AsX(), s.splat("share").AsX(), square)
	VSQRTSS(square, square, square)
	inverse := s.load(constant(1))
	VDIVSS(square, inverse.AsX(), square)
	VBROADCASTSS(square, inverse)
	s.each(func(_ int, at place) {
		v := centred(at)
		VMULPS(inverse, v, v)
		VMOVUPS(v, at(dst))
	})
	returnFloat(square)
}
