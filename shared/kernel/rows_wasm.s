//go:build goexperiment.simd && !purego

#include "textflag.h"
#include "macros_wasm.h"

// The kernels that pass over rows of whole blocks. They compare by Pmin and Pmax, which are
// one instruction on amd64 where Min and Max are eight, and keep a NaN only in the first operand.

// A pass moves D, X, Y and Z along the rows that start at DST, FIRST, SECOND and THIRD.
#define DST R0
#define FIRST R1
#define SECOND R2
#define THIRD R3
#define LENGTH R4
#define D R5
#define X R6
#define Y R7
#define Z R8
#define LEFT R9

// PASS runs step on each vector, given its offset. Engines drop the pointers that it does not use.
#define PASS(step) \
	MOVD DST, D; MOVD FIRST, X; MOVD SECOND, Y; MOVD THIRD, Z; MOVD LENGTH, LEFT; \
	WHILE(LEFT, 16); \
		step(0, V0); step(16, V1); step(32, V0); step(48, V1); \
		INCREASE(D, 64); INCREASE(X, 64); INCREASE(Y, 64); INCREASE(Z, 64); INCREASE(LEFT, -16); \
	REPEAT

// REDUCE is a pass whose steps take turns between two accumulators. It pushes
// the result of combining all their lanes.
#define LANE(i) Get V0; F32x4ExtractLane $0, $i
#define REDUCE(step, start, vectorOp, op) \
	CONSTANT(V0, start); CONSTANT(V1, start); PASS(step); \
	Get V0; Get V1; vectorOp; Set V0; LANE(0); LANE(1); op; LANE(2); LANE(3); op; op
#define TOTAL(step) REDUCE(step, 0.0, F32x4Add, F32Add)
// The constant overflows to -Inf.
#define GREATEST(step) REDUCE(step, -1e39, F32x4Pmax, F32Max)

#define SCALE V2
#define SHIFT V3
#define T V4

#define ONE_ROW MOVD x_base+0(FP), FIRST; MOVD x_len+8(FP), LENGTH
#define DST_AND_ROW MOVD dst_base+0(FP), DST; MOVD x_base+24(FP), FIRST; MOVD x_len+32(FP), LENGTH

#define AXPY(at, _) ADDRESS(D); V128Load at(X); Get SCALE; F32x4Mul; V128Load at(D); F32x4Add; STORE_AT(at)

// func axpy128(dst, x []float32, a float32)
TEXT ·axpy128(SB), NOSPLIT, $0-52
	DST_AND_ROW
	ARGUMENT(SCALE, a+48(FP))
	PASS(AXPY)
	RET

#define AFFINE(at, _) ADDRESS(D); V128Load at(X); Get SCALE; F32x4Mul; Get SHIFT; F32x4Add; STORE_AT(at)

// func affine128(dst, x []float32, a, b float32)
TEXT ·affine128(SB), NOSPLIT, $0-56
	DST_AND_ROW
	ARGUMENT(SCALE, a+48(FP))
	ARGUMENT(SHIFT, b+52(FP))
	PASS(AFFINE)
	RET

#define MUL(at, _) ADDRESS(D); V128Load at(X); V128Load at(Y); F32x4Mul; STORE_AT(at)

// func mul128(dst, x, y []float32)
TEXT ·mul128(SB), NOSPLIT, $0-72
	DST_AND_ROW
	MOVD y_base+48(FP), SECOND
	PASS(MUL)
	RET

#define MUL_ADD(at, _) ADDRESS(D); V128Load at(X); V128Load at(Y); F32x4Mul; V128Load at(Z); F32x4Add; STORE_AT(at)

// func mulAdd128(dst, x, y, z []float32)
TEXT ·mulAdd128(SB), NOSPLIT, $0-96
	DST_AND_ROW
	MOVD y_base+48(FP), SECOND
	MOVD z_base+72(FP), THIRD
	PASS(MUL_ADD)
	RET

#define PAIR_MAX(at, _) ADDRESS(D); V128Load at(X); V128Load at(Y); F32x4Pmax; STORE_AT(at)

// func pairMax128(dst, x, y []float32)
TEXT ·pairMax128(SB), NOSPLIT, $0-72
	DST_AND_ROW
	MOVD y_base+48(FP), SECOND
	PASS(PAIR_MAX)
	RET

#define ADD(at, sum) Get sum; V128Load at(X); F32x4Add; Set sum

// func sum128(x []float32) float32
TEXT ·sum128(SB), NOSPLIT, $0-28
	ONE_ROW
	Get SP; TOTAL(ADD)
	F32Store ret+24(FP)
	RET

#define DOT(at, sum) LOAD(T, X, at); V128Load at(Y); MULADD(sum, T)

// func dot128(x, y []float32) float32
TEXT ·dot128(SB), NOSPLIT, $0-52
	ONE_ROW
	MOVD y_base+24(FP), SECOND
	Get SP; TOTAL(DOT)
	F32Store ret+48(FP)
	RET

#define MAX(at, top) Get top; V128Load at(X); F32x4Pmax; Set top

// func max128(x []float32) float32
TEXT ·max128(SB), NOSPLIT, $0-28
	ONE_ROW
	Get SP; GREATEST(MAX)
	F32Store ret+24(FP)
	RET

#define CENTRE(at, sum) ADDRESS(D); V128Load at(X); Get SHIFT; F32x4Sub; Tee T; STORE_AT(at); Get T; MULADD(sum, T)
#define RESCALE(at, _) ADDRESS(D); V128Load at(D); Get SCALE; F32x4Mul; STORE_AT(at)

// func normalise128(dst, x []float32, centring, share, epsilon float32) float32
TEXT ·normalise128(SB), NOSPLIT, $0-68
	DST_AND_ROW
	TOTAL(ADD); F32Load centring+48(FP); F32Mul; F32x4Splat; Set SHIFT
	Get SP; F32Const $1.0
	TOTAL(CENTRE); F32Load share+52(FP); F32Mul
	F32Load epsilon+56(FP); F32Add; F32Sqrt; F32Div; Tee F0
	F32Store ret+64(FP)
	Get F0; F32x4Splat; Set SCALE
	PASS(RESCALE)
	RET

#define LOG2_E 1.4426950408889634
#define ROUNDED V5
#define LOW V6
#define HIGH V7
#define ROUND V8
#define ONE V9
#define C1 V10
#define C2 V11
#define C3 V12
#define C4 V13
#define C5 V14

// The limits are ±60·log₂e. Adding ROUND, which is 1.5·2²³ + 127, leaves the nearest integer
// in the low bits, with the bias of a float's exponent. The polynomial is within 10⁻⁷ of 2ᶠ for |f| ≤ ½.
#define EXP2_CONSTANTS \
	CONSTANT(LOW, -86.5617); CONSTANT(HIGH, 86.5617); CONSTANT(ROUND, 12583039.0); CONSTANT(ONE, 1.0); \
	CONSTANT(C1, 0.69314698); CONSTANT(C2, 0.24022242); CONSTANT(C3, 0.055507337); \
	CONSTANT(C4, 0.0096715126); CONSTANT(C5, 0.0013264727)

// EXP2 raises 2 to the top of the stack, split into an integer and a fraction f.
#define HORNER(c) Get T; F32x4Mul; Get c; F32x4Add
#define EXP2 \
	Get LOW; F32x4Pmax; Get HIGH; F32x4Pmin; Tee T; \
	Get T; Get ROUND; F32x4Add; Tee ROUNDED; Get ROUND; F32x4Sub; F32x4Sub; Set T; \
	Get C5; HORNER(C4); HORNER(C3); HORNER(C2); HORNER(C1); HORNER(ONE); \
	Get ROUNDED; I32Const $23; I32x4Shl; F32x4Mul

#define EXP(at, sum) \
	ADDRESS(X); V128Load at(X); Get SHIFT; F32x4Sub; Get SCALE; F32x4Mul; EXP2; Tee T; STORE_AT(at); \
	Get sum; Get T; F32x4Add; Set sum

// func expSum128(x []float32, shift float32) float32
TEXT ·expSum128(SB), NOSPLIT, $0-36
	ONE_ROW
	ARGUMENT(SHIFT, shift+24(FP))
	CONSTANT(SCALE, LOG2_E); EXP2_CONSTANTS
	Get SP; TOTAL(EXP)
	F32Store ret+32(FP)
	RET

// LIMIT stores -Inf over what does not count, even a NaN. MASK stores zeros there.
#define COUNTS(at) V128Load at(Y); Get SHIFT; F32x4Gt
#define LIMIT(at, top) \
	ADDRESS(X); V128Load at(X); V128Load at(Y); COUNTS(at); V128Bitselect; Tee T; STORE_AT(at); \
	Get top; Get T; F32x4Pmax; Set top
#define MASK(at, _) ADDRESS(X); V128Load at(X); Get SCALE; F32x4Mul; COUNTS(at); V128And; STORE_AT(at)

// func softmax128(x []float32, limits *float32, scale float32)
TEXT ·softmax128(SB), NOSPLIT, $0-36
	ONE_ROW
	MOVD limits+24(FP), SECOND
	CONSTANT(SHIFT, 0.0)
	GREATEST(LIMIT); F32x4Splat; Set SHIFT
	F32Load scale+32(FP); F32Const $LOG2_E; F32Mul; F32x4Splat; Set SCALE
	EXP2_CONSTANTS
	F32Const $1.0; TOTAL(EXP); F32Div; F32x4Splat; Set SCALE
	CONSTANT(SHIFT, 0.0)
	PASS(MASK)
	RET

// A gate's coefficients are held times -log₂e. DIVISOR pushes 1/σ of the vector at X, which it leaves in INPUT.
#define LINEAR V2
#define CUBIC V3
#define INPUT V15
#define COEFFICIENT(v, name) F32Load name; F32Const $-LOG2_E; F32Mul; F32x4Splat; Set v
#define INNER(cubic) Get INPUT; Get INPUT; F32x4Mul; Get cubic; F32x4Mul; Get LINEAR; F32x4Add; Get INPUT; F32x4Mul
#define DIVISOR(at) LOAD(INPUT, X, at); INNER(CUBIC); EXP2; Get ONE; F32x4Add
#define GATE(at, _) ADDRESS(D); DIVISOR(at); Set T; Get INPUT; Get T; F32x4Div; STORE_AT(at)

// func gate128(dst, x []float32, a, b float32)
TEXT ·gate128(SB), NOSPLIT, $0-56
	DST_AND_ROW
	COEFFICIENT(LINEAR, a+48(FP))
	COEFFICIENT(CUBIC, b+52(FP))
	EXP2_CONSTANTS
	PASS(GATE)
	RET

// The derivative is σ + σ·(1 - σ)·x·(a + 3b·x²). Dividing by log₂e takes it out of the coefficients.
#define TRIPLE_CUBIC V0
#define LN_2 V1
#define GATE_BACKWARD(at, _) \
	ADDRESS(D); Get ONE; DIVISOR(at); F32x4Div; Tee T; \
	Get T; Get ONE; F32x4Sub; F32x4Mul; INNER(TRIPLE_CUBIC); F32x4Mul; Get LN_2; F32x4Mul; Get T; F32x4Add; \
	V128Load at(D); F32x4Mul; STORE_AT(at)

// func gateBackward128(dst, x []float32, a, b float32)
TEXT ·gateBackward128(SB), NOSPLIT, $0-56
	DST_AND_ROW
	COEFFICIENT(LINEAR, a+48(FP))
	COEFFICIENT(CUBIC, b+52(FP))
	Get CUBIC; Get CUBIC; F32x4Add; Get CUBIC; F32x4Add; Set TRIPLE_CUBIC
	CONSTANT(LN_2, 0.6931471805599453); EXP2_CONSTANTS
	PASS(GATE_BACKWARD)
	RET
