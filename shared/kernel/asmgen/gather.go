package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// indexBits is the constant of that name in package kernel.
const indexBits = 17

// factors returns the entries' factors as floats.
func (s isa) factors(entries reg.VecVirtual) reg.VecVirtual {
	v := s.vec()
	VPSRAD(U8(indexBits), entries, v)
	VCVTDQ2PS(v, v)
	return v
}

// gather emits AVX2's gather, and the vector half of its transpose.
func (s isa) gather() {
	s.begin("gather", "func(x, table []float32, entries []int32, mask int32)")
	x, table, entries := pointer("x"), pointer("table"), pointer("entries")
	mask := s.vec()
	VMOVD(Load(Param("mask"), GP32()), mask.AsX())
	VPBROADCASTD(mask.AsX(), mask)
	s.each(func(_ int, at place) {
		e, index, v, all := s.load(at(entries)), s.vec(), s.zero(), s.zero()
		VPAND(mask, e, index)
		VPCMPEQD(all, all, all)
		VGATHERDPS(all, Mem{Base: table, Index: index, Scale: 4}, v)
		VMULPS(s.factors(e), v, v)
		VMOVUPS(v, at(x))
	})
	end()

	s.begin("applyFactors", "func(x []float32, entries []int32)")
	x, entries = pointer("x"), pointer("entries")
	s.each(func(_ int, at place) {
		v := s.factors(s.load(at(entries)))
		VMULPS(at(x), v, v)
		VMOVUPS(v, at(x))
	})
	end()
}
