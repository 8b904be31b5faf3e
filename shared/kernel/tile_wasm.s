//go:build goexperiment.simd && !purego

#include "textflag.h"
#include "macros_wasm.h"

// The matrix kernels. Each keeps eight sums, which with their factors fit the 15
// registers that engines have on amd64. Every element is summed in order of depth.

#define ROWS R0
#define DEPTH R1
#define A R2
#define LDA R3
#define B R4
#define LDB R5
#define C R6
#define LDC R7
// Each row of c starts from a row at START, and those are LD_START apart.
#define START R8
#define LD_START R9
// These walk along the depth, of which LEFT remains.
#define A0 R10
#define A1 R11
#define BK R12
#define LEFT R13
#define COLUMNS R14

#define LOAD_ROW(p, s0, s1, s2, s3) LOAD(s0, p, 0); LOAD(s1, p, 16); LOAD(s2, p, 32); LOAD(s3, p, 48)
#define STORE_ROW(p, s0, s1, s2, s3) STORE(s0, p, 0); STORE(s1, p, 16); STORE(s2, p, 32); STORE(s3, p, 48)

// ALONG_DEPTH runs step for each depth, with the offset of its factors from A0 and A1.
// The test after each step also keeps V8 from making all four steps' loads first, which spills.
#define STOP_AT(n) SUM(BK, BK, LDB); Get LEFT; I64Const $n; I64Eq; BrIf $1
#define ALONG_DEPTH(step) \
	MOVD A, A0; SUM(A1, A, LDA); MOVD B, BK; MOVD DEPTH, LEFT; \
	Block; Loop; \
		step(0); STOP_AT(1); step(4); STOP_AT(2); step(8); STOP_AT(3); step(12); STOP_AT(4); \
		INCREASE(A0, 16); INCREASE(A1, 16); INCREASE(LEFT, -4); \
	REPEAT

#define BOTH_ROWS(s0, s1, at) LOAD(V10, BK, at); Get V10; MULADD(s0, V8); Get V10; MULADD(s1, V9)
#define TWO_ROWS(at) \
	LOAD_SPLAT(V8, A0, at); LOAD_SPLAT(V9, A1, at); \
	BOTH_ROWS(V0, V4, 0); BOTH_ROWS(V1, V5, 16); BOTH_ROWS(V2, V6, 32); BOTH_ROWS(V3, V7, 48)
#define TERM(sum, at) V128Load at(BK); MULADD(sum, V8)
#define ONE_ROW(at) LOAD_SPLAT(V8, A0, at); TERM(V0, 0); TERM(V1, 16); TERM(V2, 32); TERM(V3, 48)
#define ONE_WIDE_ROW(at) ONE_ROW(at); TERM(V4, 64); TERM(V5, 80); TERM(V6, 96); TERM(V7, 112)

// func tileFrom128(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, start *float32, ldStart int)
TEXT ·tileFrom128(SB), NOSPLIT, $0-80
	MOVD rows+0(FP), ROWS
	MOVD k+8(FP), DEPTH
	MOVD a+16(FP), A
	MOVD lda+24(FP), LDA
	MOVD b+32(FP), B
	MOVD ldb+40(FP), LDB
	MOVD c+48(FP), C
	MOVD ldc+56(FP), LDC
	MOVD start+64(FP), START
	MOVD ldStart+72(FP), LD_START
	TO_BYTES(LDA); TO_BYTES(LDB); TO_BYTES(LDC); TO_BYTES(LD_START)

	WHILE(ROWS, 2)
		LOAD_ROW(START, V0, V1, V2, V3); SUM(START, START, LD_START)
		LOAD_ROW(START, V4, V5, V6, V7); SUM(START, START, LD_START)
		ALONG_DEPTH(TWO_ROWS)
		STORE_ROW(C, V0, V1, V2, V3); SUM(C, C, LDC)
		STORE_ROW(C, V4, V5, V6, V7); SUM(C, C, LDC)
		SUM(A, A, LDA); SUM(A, A, LDA); INCREASE(ROWS, -2)
	REPEAT
	Get ROWS; I32WrapI64
	If
		LOAD_ROW(START, V0, V1, V2, V3)
		ALONG_DEPTH(ONE_ROW)
		STORE_ROW(C, V0, V1, V2, V3)
	End
	RET

// func vecMat128(dst, x []float32, m *float32, ldm int)
TEXT ·vecMat128(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), C
	MOVD dst_len+8(FP), COLUMNS
	MOVD x_base+24(FP), A
	MOVD x_len+32(FP), DEPTH
	MOVD m+48(FP), B
	MOVD ldm+56(FP), LDB
	TO_BYTES(LDB)

	WHILE(COLUMNS, 32)
		MOVD C, START; INCREASE(START, 64)
		LOAD_ROW(C, V0, V1, V2, V3); LOAD_ROW(START, V4, V5, V6, V7)
		ALONG_DEPTH(ONE_WIDE_ROW)
		STORE_ROW(C, V0, V1, V2, V3); STORE_ROW(START, V4, V5, V6, V7)
		INCREASE(B, 128); INCREASE(C, 128); INCREASE(COLUMNS, -32)
	REPEAT
	Get COLUMNS; I32WrapI64
	If
		LOAD_ROW(C, V0, V1, V2, V3)
		ALONG_DEPTH(ONE_ROW)
		STORE_ROW(C, V0, V1, V2, V3)
	End
	RET

#define PRODUCT(sum, at) LOAD(V8, A0, at); V128Load at(BK); MULADD(sum, V8)

// func columnDots128(dst []float32, rows int, a *float32, lda int, b *float32, ldb int)
TEXT ·columnDots128(SB), NOSPLIT, $0-64
	MOVD dst_base+0(FP), C
	MOVD dst_len+8(FP), COLUMNS
	MOVD rows+24(FP), DEPTH
	MOVD a+32(FP), A
	MOVD lda+40(FP), LDA
	MOVD b+48(FP), B
	MOVD ldb+56(FP), LDB
	TO_BYTES(LDA); TO_BYTES(LDB)

	WHILE(COLUMNS, 16)
		LOAD_ROW(C, V0, V1, V2, V3)
		MOVD A, A0; MOVD B, BK; MOVD DEPTH, LEFT
		WHILE(LEFT, 1)
			PRODUCT(V0, 0); PRODUCT(V1, 16); PRODUCT(V2, 32); PRODUCT(V3, 48)
			SUM(A0, A0, LDA); SUM(BK, BK, LDB); INCREASE(LEFT, -1)
		REPEAT
		STORE_ROW(C, V0, V1, V2, V3)
		INCREASE(A, 64); INCREASE(B, 64); INCREASE(C, 64); INCREASE(COLUMNS, -16)
	REPEAT
	RET
