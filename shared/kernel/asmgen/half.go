package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// prefetchBytes is how far ahead the 16-bit kernels ask for weights. They read large
// matrices in order, and the processor's own prefetcher stops at the end of each page.
const prefetchBytes = 8192

// half emits the kernels that read 16-bit weights, for both formats.
func (s isa) half() {
	for _, format := range []string{"BF16", "F16"} {
		// widen loads the weights that match a place in a slice of floats.
		widen := func(at Mem) reg.VecVirtual {
			at.Scale, at.Disp = at.Scale/2, at.Disp/2
			if at.Disp%64 == 0 {
				PREFETCHT0(at.Offset(prefetchBytes))
			}
			v := s.vec()
			if format == "F16" {
				VCVTPH2PS(at, v)
			} else {
				VPMOVZXWD(at, v)
				VPSLLD(U8(16), v, v)
			}
			return v
		}

		s.begin("widen"+format, "func(x []float32, w []uint16)")
		x, w := pointer("x"), pointer("w")
		s.each(func(_ int, at place) { VMOVUPS(widen(at(w)), at(x)) })
		end()

		s.begin("dot"+format, "func(x []float32, w []uint16) float32")
		s.halfDot(widen)
	}
}

// halfDot takes four vectors at a time, each with a sum of its own so that none
// waits for another, and then one at a time.
func (s isa) halfDot(widen func(Mem) reg.VecVirtual) {
	x, w, n, i, next := pointer("x"), pointer("w"), Load(Param("x").Len(), GP64()), GP64(), GP64()
	sums := []reg.VecVirtual{s.zero(), s.zero(), s.zero(), s.zero()}
	XORQ(i, i)
	for _, loop := range []struct {
		name string
		sums []reg.VecVirtual
	}{{"fours", sums}, {"ones", sums[:1]}} {
		JMP(LabelRef(loop.name + "Test"))
		Label(loop.name)
		for part, sum := range loop.sums {
			at := func(p reg.Register) Mem { return Mem{Base: p, Index: i, Scale: 4, Disp: 4 * part * s.lanes} }
			VFMADD231PS(at(x), widen(at(w)), sum)
		}
		MOVQ(next, i)
		Label(loop.name + "Test")
		LEAQ(Mem{Base: i, Disp: len(loop.sums) * s.lanes}, next)
		CMPQ(next, n)
		JLE(LabelRef(loop.name))
	}
	VADDPS(sums[2], sums[0], sums[0])
	VADDPS(sums[3], sums[1], sums[1])
	if s.lanes == block {
		VADDPS(sums[1], sums[0], sums[0])
	}
	s.returnFold(VADDPS, sums)
}
