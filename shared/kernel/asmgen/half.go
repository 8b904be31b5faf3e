package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// prefetchBytes is how far ahead vecMat and the 16-bit kernels prefetch. They read
// memory in order, and the processor's own prefetcher stops at the end of each page.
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

		s.begin("dotTile"+format, "func(sums *[8]float32, x *float32, ldx int, w *uint16, ldw, k int)")
		s.dotTile(widen)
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
	returnFloat(s.fold(VADDPS, sums))
}

// dotTile computes the inner products of two rows of w with four of x.
func (s isa) dotTile(widen func(Mem) reg.VecVirtual) {
	rows := func(name string, n int, size uint8) []reg.Register {
		pointers, stride := []reg.Register{Load(Param(name), GP64())}, Load(Param("ld"+name), GP64())
		for i := 1; i < n; i++ {
			pointers = append(pointers, GP64())
			LEAQ(Mem{Base: pointers[i-1], Index: stride, Scale: size}, pointers[i])
		}
		return pointers
	}
	x, w, k, i := rows("x", 4, 4), rows("w", 2, 2), Load(Param("k"), GP64()), GP64()
	at := func(p reg.Register) Mem { return Mem{Base: p, Index: i, Scale: 4} }
	sums := make([]reg.VecVirtual, 8)
	for j := range sums {
		sums[j] = s.zero()
	}
	XORQ(i, i)
	Label("loop")
	first, second := widen(at(w[0])), widen(at(w[1]))
	for j, row := range x {
		v := s.load(at(row))
		VFMADD231PS(first, v, sums[2*j])
		VFMADD231PS(second, v, sums[2*j+1])
	}
	ADDQ(U8(s.lanes), i)
	CMPQ(i, k)
	JLT(LabelRef("loop"))

	// Horizontal additions leave four totals in each half of two registers. They
	// have no form for the registers that AVX-512 adds, so the sums move to the first eight.
	y := []reg.VecPhysical{reg.Y0, reg.Y1, reg.Y2, reg.Y3, reg.Y4, reg.Y5, reg.Y6, reg.Y7}
	for j, sum := range sums {
		if s.lanes == block {
			upper := YMM()
			VEXTRACTF64X4(U8(1), sum, upper)
			VADDPS(upper, sum.AsY(), y[j])
		} else {
			VMOVAPS(sum, y[j])
		}
	}
	for _, pair := range [][2]int{{0, 1}, {2, 3}, {4, 5}, {6, 7}, {0, 2}, {4, 6}} {
		VHADDPS(y[pair[1]], y[pair[0]], y[pair[0]])
	}
	VPERM2F128(U8(0x20), y[4], y[0], y[1])
	VPERM2F128(U8(0x31), y[4], y[0], y[2])
	VADDPS(y[2], y[1], y[0])
	VMOVUPS(y[0], Mem{Base: Load(Param("sums"), GP64())})
	end()
}
