package main

import (
	"encoding/binary"
	"fmt"

	"golang.org/x/arch/arm64/arm64asm"
)

// A vec is a vector register, of four floats.
type vec uint32

func (v vec) String() string { return fmt.Sprintf("V%d.S4", uint32(v)) }

// A block is 16 floats. An operation on it is four independent instructions,
// which is what keeps the pipes full in a chain of dependent steps.
type block [4]vec

func blockAt(first vec) block { return block{first, first + 1, first + 2, first + 3} }

// Kernels use the seven blocks as they like, and the scalars for parameters.
var b0, b1, b2, b3, b4, b5, b6 = blockAt(0), blockAt(4), blockAt(8), blockAt(12), blockAt(16), blockAt(20), blockAt(24)

const (
	scalar0 vec = 28
	scalar1 vec = 29
	scalar2 vec = 30
	spare   vec = 31
)

func (b block) load(p reg) block {
	emit("FLDPQ (%v), (F%d, F%d)", p, b[0], b[1])
	emit("FLDPQ 32(%v), (F%d, F%d)", p, b[2], b[3])
	return b
}

func (b block) store(p reg) {
	emit("FSTPQ (F%d, F%d), (%v)", b[0], b[1], p)
	emit("FSTPQ (F%d, F%d), 32(%v)", b[2], b[3], p)
}

func (b block) set(from block) block {
	for i, v := range b {
		emit("VMOV V%d.B16, V%d.B16", from[i], v)
	}
	return b
}

func (b block) zero() block {
	for _, v := range b {
		emit("VMOVI $0, V%d.B16", v)
	}
	return b
}

// word emits an instruction that Go's assembler lacks, once a disassembler
// agrees that the bits say what is meant.
func word(bits uint32, format string, args ...any) {
	meant := fmt.Sprintf(format, args...)
	decoded, err := arm64asm.Decode(binary.LittleEndian.AppendUint32(nil, bits))
	if err != nil || arm64asm.GNUSyntax(decoded) != meant {
		panic(fmt.Sprintf("%#08x is %v (%v), not %s", bits, decoded, err, meant))
	}
	emit("WORD $0x%08x // %s", bits, meant)
}

// An op sets d from n and m, lane by lane. Operands are in Arm's order, the
// destination first.
type op func(d, n, m vec)

func (o op) on(d, n, m block) block {
	for i := range d {
		o(d[i], n[i], m[i])
	}
	return d
}

func encoded(name string, bits uint32) op {
	return func(d, n, m vec) { word(bits|uint32(m<<16|n<<5|d), "%s v%d.4s, v%d.4s, v%d.4s", name, d, n, m) }
}

func native(name, lanes string) op {
	return func(d, n, m vec) { emit("%s V%d.%s, V%d.%s, V%d.%s", name, m, lanes, n, lanes, d, lanes) }
}

var (
	fadd, fsub = encoded("fadd", 0x4e20d400), encoded("fsub", 0x4ea0d400)
	fmul, fdiv = encoded("fmul", 0x6e20dc00), encoded("fdiv", 0x6e20fc00)
	// A NaN in either operand comes through these.
	fmax, fmin = encoded("fmax", 0x4e20f400), encoded("fmin", 0x4ea0f400)
	// These add n·m to d, and subtract it, rounding once.
	fmla, fmls = native("VFMLA", "S4"), native("VFMLS", "S4")
	addInts    = native("VADD", "S4")

	evenLanes, oddLanes   = native("VTRN1", "S4"), native("VTRN2", "S4")
	lowHalves, highHalves = native("VZIP1", "D2"), native("VZIP2", "D2")
)

// fmlaLane adds n times one lane of m to d.
func fmlaLane(d, n, m vec, lane int) {
	word(0x4f801000|uint32(lane&1<<21|lane>>1<<11)|uint32(m<<16|n<<5|d), "fmla v%d.4s, v%d.4s, v%d.s[%d]", d, n, m, lane)
}

// shiftRight shifts signed integers.
func shiftRight(v vec, by uint32) {
	word(0x4f000400|(64-by)<<16|uint32(v<<5|v), "sshr v%d.4s, v%d.4s, #%d", v, v, by)
}

// toFloat converts signed integers.
func toFloat(v vec) { word(0x4e21d800|uint32(v<<5|v), "scvtf v%d.4s, v%d.4s", v, v) }

// transpose treats b as a 4×4 matrix, and transposes it in place.
func (b block) transpose(tmp block) block {
	for i := 0; i < len(b); i += 2 {
		evenLanes(tmp[i], b[i], b[i+1])
		oddLanes(tmp[i+1], b[i], b[i+1])
	}
	for i := range 2 {
		lowHalves(b[i], tmp[i], tmp[i+2])
		highHalves(b[i+2], tmp[i], tmp[i+2])
	}
	return b
}
