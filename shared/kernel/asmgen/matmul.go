package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// tileRows rows of two vectors are twelve accumulators, which with three
// operands is as many as AVX2's sixteen registers hold.
const tileRows = 6

const tileParameters = "rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int"

func loadTileArgs() tileArgs {
	t := tileArgs{
		k: Load(Param("k"), GP64()),
		a: Load(Param("a"), GP64()), lda: byteStride("lda"),
		b: Load(Param("b"), GP64()), ldb: byteStride("ldb"),
		c: Load(Param("c"), GP64()), ldc: byteStride("ldc"),
	}
	t.a3, t.c3 = thirdRow(t.a, t.lda), thirdRow(t.c, t.ldc)
	return t
}

// prefetchingTile emits tile for tileRows rows alone. As it works it prefetches
// 16 bytes, from the address ahead on, for each step of depth.
func (s isa) prefetchingTile() {
	s.begin("prefetchingTile", "func("+tileParameters+", add bool, ahead uintptr)")
	t := loadTileArgs()
	t.add, t.ahead = Load(Param("add"), GP8()), Load(Param("ahead"), GP64())
	s.tileBody(t, tileRows)
}

// tile emits the matrix product's inner kernel.
func (s isa) tile() {
	s.begin("tile", "func("+tileParameters+", add bool)")
	t := loadTileArgs()
	t.add = Load(Param("add"), GP8())
	s.tileBodies(t)
}

// biasedTile emits a tile whose rows all start from bias, and which prefetches.
func (s isa) biasedTile() {
	s.begin("biasedTile", "func("+tileParameters+", bias *float32, ahead uintptr)")
	t := loadTileArgs()
	t.bias, t.ahead = Load(Param("bias"), GP64()), Load(Param("ahead"), GP64())
	s.tileBodies(t)
}

// tileBodies emits a loop for each row count.
func (s isa) tileBodies(t tileArgs) {
	rows := Load(Param("rows"), GP64())
	for n := tileRows; n > 1; n-- {
		CMPQ(rows, U8(n))
		JEQ(LabelRef(fmt.Sprint("rows", n)))
	}
	s.tileBody(t, 1)
	for n := 2; n <= tileRows; n++ {
		Label(fmt.Sprint("rows", n))
		s.tileBody(t, n)
	}
}

type tileArgs struct{ k, add, bias, a, a3, lda, b, ldb, c, c3, ldc, ahead reg.Register }

func thirdRow(base, stride reg.Register) reg.Register {
	r := GP64()
	LEAQ(Mem{Base: base, Index: stride, Scale: 2}, r)
	ADDQ(stride, r)
	return r
}

// row addresses row i < 6 from the addresses of rows 0 and 3.
func row(i int, row0, row3, stride reg.Register) Mem {
	base := []reg.Register{row0, row3}[i/3]
	if i%3 == 0 {
		return Mem{Base: base}
	}
	return Mem{Base: base, Index: stride, Scale: uint8(i % 3)}
}

func (s isa) tileBody(t tileArgs, rows int) {
	label := func(name string) string { return fmt.Sprint(name, rows) }
	acc := make([]reg.VecVirtual, 2*rows)
	cell := func(i int) Mem { return row(i/2, t.c, t.c3, t.ldc).Offset(i % 2 * 4 * s.lanes) }
	if t.bias != nil {
		for i := range acc {
			acc[i] = s.load(s.vectorAt(t.bias, i%2))
		}
	} else {
		for i := range acc {
			acc[i] = s.zero()
		}
		TESTB(t.add, t.add)
		JZ(LabelRef(label("start")))
		for i := range acc {
			VMOVUPS(cell(i), acc[i])
		}
		Label(label("start"))
	}

	for _, unroll := range []int{4, 1} {
		loop, test := label(fmt.Sprint("by", unroll, "loop")), label(fmt.Sprint("by", unroll, "test"))
		JMP(LabelRef(test))
		Label(loop)
		for u := range unroll {
			left, right := s.load(Mem{Base: t.b}), s.load(Mem{Base: t.b, Disp: 4 * s.lanes})
			ADDQ(t.ldb, t.b)
			for i := range rows {
				a := s.vec()
				VBROADCASTSS(row(i, t.a, t.a3, t.lda).Offset(4*u), a)
				VFMADD231PS(left, a, acc[2*i])
				VFMADD231PS(right, a, acc[2*i+1])
			}
		}
		if t.ahead != nil && unroll == 4 {
			PREFETCHT1(Mem{Base: t.ahead})
			ADDQ(U8(64), t.ahead)
		}
		ADDQ(U8(4*unroll), t.a)
		ADDQ(U8(4*unroll), t.a3)
		SUBQ(U8(unroll), t.k)
		Label(test)
		CMPQ(t.k, U8(unroll))
		JGE(LabelRef(loop))
	}

	for i := range acc {
		VMOVUPS(acc[i], cell(i))
	}
	end()
}

// transpose emits a kernel that turns 8 rows of n floats into n rows of 8, for
// n a positive multiple of 8.
func transpose() {
	TEXT("transpose8AVX2", NOSPLIT, "func(dst *float32, ldd int, src *float32, lds, n int)")
	Pragma("noescape")
	dst, ldd := Load(Param("dst"), GP64()), byteStride("ldd")
	src, lds := Load(Param("src"), GP64()), byteStride("lds")
	n := Load(Param("n"), GP64())
	src3 := thirdRow(src, lds)
	src6 := thirdRow(src3, lds)
	source := func(i, column int) Mem {
		if i >= 6 {
			return row(i-6, src6, nil, lds).Offset(4 * column)
		}
		return row(i, src, src3, lds).Offset(4 * column)
	}

	Label("loop")
	for column := 0; column < 8; column += 4 {
		// Row i fills the low half of r[i] and row i+4 the high half, so that two
		// 4×4 transposes run side by side.
		var r, pair [4]reg.VecVirtual
		for i := range r {
			r[i], pair[i] = YMM(), YMM()
			VMOVUPS(source(i, column), r[i].AsX())
			VINSERTF128(U8(1), source(i+4, column), r[i], r[i])
		}
		VUNPCKLPS(r[1], r[0], pair[0])
		VUNPCKLPS(r[3], r[2], pair[1])
		VUNPCKHPS(r[1], r[0], pair[2])
		VUNPCKHPS(r[3], r[2], pair[3])
		for i := range r {
			VSHUFPS([]U8{0x44, 0xee}[i%2], pair[i&2+1], pair[i&2], r[i])
			VMOVUPS(r[i], Mem{Base: dst})
			ADDQ(ldd, dst)
		}
	}
	for _, p := range []reg.Register{src, src3, src6} {
		ADDQ(U8(32), p)
	}
	SUBQ(U8(8), n)
	JGT(LabelRef("loop"))
	end()
}

// prefetch emits a kernel that asks for n bytes from an address on.
func prefetch() {
	TEXT("prefetchAMD64", NOSPLIT, "func(address uintptr, n int)")
	address, n := Load(Param("address"), GP64()), Load(Param("n"), GP64())
	Label("loop")
	PREFETCHT1(Mem{Base: address})
	ADDQ(U8(64), address)
	SUBQ(U8(64), n)
	JGT(LabelRef("loop"))
	RET()
}
