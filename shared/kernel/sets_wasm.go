//go:build goexperiment.simd && !purego

package kernel

// A module that uses SIMD does not load where there is none, so there is nothing to detect.
func vectorSets() []set { return []set{simd128} }

// Wasm has no gather, and Go gives it no shuffle, so some kernels stay scalar.
var simd128 = set{
	name: "simd128", panel: 16, tile: tile128, transpose8: transpose8Unrolled,
	axpy: axpy128, affine: affine128, mul: mul128, mulAdd: mulAdd128, pairMax: pairMax128,
	sum: sum128, dot: dot128, max: max128,
	expSum: expSum128, gate: gate128, gateBackward: gateBackward128,
	gather: gatherPlain, applyFactors: applyFactors128, hadamard16: hadamard16x128, butterfly: butterfly128,
	bfloat16: halfKernels{widen: widenBF16x128, dot: dotByWidening(widenBF16x128, dot128)},
	float16:  halfKernels{widen: widenF16x128, dot: dotByWidening(widenF16x128, dot128)},
}

// tile128 is in assembly because the compiler sends each iteration of a loop through
// a jump table, across which engines keep few values in registers.
//
//go:noescape
func tile128(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, add bool)
