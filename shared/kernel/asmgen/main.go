// Command asmgen writes the amd64 assembly of package kernel. Each kernel is
// described once and emitted for both AVX2 and AVX-512. It is a module of its
// own so that lmcipher does not depend on the generator. Run it with
// "go generate ./shared/kernel".
package main

import (
	"fmt"
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// block is the number of floats that one pass of an element-wise loop handles.
const block = 16

// isa is one vector width.
type isa struct {
	name  string
	lanes int
	vec   func() reg.VecVirtual
}

func main() {
	ConstraintExpr("!purego")
	avx2 := isa{"AVX2", 8, YMM}
	for _, s := range []isa{avx2, {"AVX512", 16, ZMM}} {
		s.tile()
		s.prefetchingTile()
		s.biasedTile()
		s.elementwise()
		s.reductions()
		s.activations()
		s.butterfly()
		s.half()
		s.rows()
	}
	// These are limited by shuffles and memory, so AVX-512 uses the AVX2 forms.
	transpose()
	prefetch()
	avx2.hadamard16()
	avx2.gather()
	Generate()
}

// loops counts those that each has put in the current function.
var loops int

func (s isa) begin(name, signature string) {
	loops = 0
	TEXT(name+s.name, NOSPLIT, signature)
	Pragma("noescape")
}

func end() {
	VZEROUPPER()
	RET()
}

// pointer loads the address of a slice parameter's first element.
func pointer(name string) reg.Register { return Load(Param(name).Base(), GP64()) }

// byteStride loads a parameter that counts floats, converted to bytes.
func byteStride(name string) reg.Register {
	r := Load(Param(name), GP64())
	SHLQ(U8(2), r)
	return r
}

// splat copies a float parameter to every lane.
func (s isa) splat(name string) reg.VecVirtual {
	v := s.vec()
	p, err := Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	VBROADCASTSS(p.Addr, v)
	return v
}

func (s isa) zero() reg.VecVirtual {
	v := s.vec()
	VXORPS(v, v, v)
	return v
}

func (s isa) load(src Op) reg.VecVirtual {
	v := s.vec()
	VMOVUPS(src, v)
	return v
}

var constants = map[float32]Mem{}

// constant returns read-only memory that holds x in every lane of the widest vector.
func constant(x float32) Mem {
	m, ok := constants[x]
	if !ok {
		m = GLOBL(fmt.Sprintf("const%d", len(constants)), RODATA|NOPTR)
		for i := 0; i < block; i += 2 {
			bits := uint64(math.Float32bits(x))
			DATA(4*i, U64(bits<<32|bits))
		}
		constants[x] = m
	}
	return m
}

// each loops over the slice parameter x, whose length is a multiple of block.
// The body runs once for each vector of a block; at gives that vector's place
// in any slice of the same length.
func (s isa) each(body func(part int, at func(reg.Register) Mem)) {
	n, i := Load(Param("x").Len(), GP64()), GP64()
	loop := fmt.Sprint("loop", loops)
	loops++
	XORQ(i, i)
	JMP(LabelRef(loop + "Test"))
	Label(loop)
	for part := range block / s.lanes {
		body(part, func(p reg.Register) Mem {
			return Mem{Base: p, Index: i, Scale: 4, Disp: 4 * part * s.lanes}
		})
	}
	ADDQ(U8(block), i)
	Label(loop + "Test")
	CMPQ(i, n)
	JLT(LabelRef(loop))
}
