//go:build !purego

package kernel

// Go requires NEON of every arm64 processor, so there is nothing to detect.
func vectorSets() []set { return []set{neon} }

var neon = set{
	name: "neon", panel: 16, tile: tileNEON, transpose8: transpose8NEON,
	axpy: axpyNEON, affine: affineNEON, mul: mulNEON, mulAdd: mulAddNEON, pairMax: pairMaxNEON,
	sum: sumNEON, dot: dotNEON, max: maxNEON,
	expSum: expSumNEON, gate: gateNEON, gateBackward: gateBackwardNEON,
	gather: gatherNEON, applyFactors: applyFactorsNEON, hadamard16: hadamard16NEON, butterfly: butterflyNEON,
	bfloat16: halfKernels{widen: widenBF16NEON, dot: dotBF16NEON}, float16: halfKernels{widen: widenF16NEON, dot: dotF16NEON},
}
