package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// sumAndDifference returns a+b and a-b.
func (s isa) sumAndDifference(a, b reg.VecVirtual) (sum, difference reg.VecVirtual) {
	sum, difference = s.vec(), s.vec()
	VADDPS(b, a, sum)
	VSUBPS(b, a, difference)
	return sum, difference
}

// butterfly emits two stages of the Walsh-Hadamard transform, across four slices.
func (s isa) butterfly() {
	s.begin("butterfly", "func(x, y, z, w []float32)")
	parts := []reg.Register{pointer("x"), pointer("y"), pointer("z"), pointer("w")}
	s.each(func(_ int, at place) {
		a, b := s.sumAndDifference(s.load(at(parts[0])), s.load(at(parts[1])))
		c, d := s.sumAndDifference(s.load(at(parts[2])), s.load(at(parts[3])))
		a, c = s.sumAndDifference(a, c)
		b, d = s.sumAndDifference(b, d)
		for i, v := range []reg.VecVirtual{a, b, c, d} {
			VMOVUPS(v, at(parts[i]))
		}
	})
	end()
}

// hadamard16 emits the transform of each block of 16, in AVX2 registers.
func (s isa) hadamard16() {
	s.begin("hadamard16", "func(x []float32)")
	x := pointer("x")
	var halves [2]reg.VecVirtual
	s.each(func(part int, at place) {
		v := s.load(at(x))
		for stage, upper := range []U8{0xaa, 0xcc, 0xf0} {
			partner := s.vec()
			if stage < 2 {
				VPERMILPS([]U8{0xb1, 0x4e}[stage], v, partner)
			} else {
				VPERM2F128(U8(1), v, v, partner)
			}
			sum, difference := s.sumAndDifference(partner, v)
			VBLENDPS(upper, difference, sum, v)
		}
		if halves[part] = v; part == 1 {
			sum, difference := s.sumAndDifference(halves[0], halves[1])
			VMOVUPS(sum, at(x).Offset(-4*s.lanes))
			VMOVUPS(difference, at(x))
		}
	})
	end()
}
