//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// vectorSets lists the kernels that this processor can run, widest first. Every
// processor with AVX2 and FMA also has F16C.
func vectorSets() []set {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA {
		return nil
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512DQ || !cpu.X86.HasAVX512VL {
		return []set{avx2}
	}
	return []set{avx512, avx2}
}

var avx2 = set{
	name: "avx2", panel: 16, tile: tileAVX2, prefetchingTile: prefetchingTileAVX2, biasedTile: biasedTileAVX2, transpose8: transpose8AVX2,
	axpy: axpyAVX2, affine: affineAVX2, mul: mulAVX2, mulAdd: mulAddAVX2, pairMax: pairMaxAVX2,
	sum: sumAVX2, dot: dotAVX2, max: maxAVX2,
	expSum: expSumAVX2, gate: gateAVX2, gateBackward: gateBackwardAVX2,
	gather: gatherAVX2, applyFactors: applyFactorsAVX2, hadamard16: hadamard16AVX2, butterfly: butterflyAVX2,
	prefetch: prefetchAMD64, vecMat: vecMatAVX2, columnDots: columnDotsAVX2, softmax: softmaxAVX2, normalise: normaliseAVX2,
	bfloat16: halfKernels{widenBF16AVX2, dotBF16AVX2, dotTileBF16AVX2},
	float16:  halfKernels{widenF16AVX2, dotF16AVX2, dotTileF16AVX2},
}

var avx512 = set{
	name: "avx512", panel: 32, tile: tileAVX512, prefetchingTile: prefetchingTileAVX512, biasedTile: biasedTileAVX512, transpose8: transpose8AVX2,
	axpy: axpyAVX512, affine: affineAVX512, mul: mulAVX512, mulAdd: mulAddAVX512, pairMax: pairMaxAVX512,
	sum: sumAVX512, dot: dotAVX512, max: maxAVX512,
	expSum: expSumAVX512, gate: gateAVX512, gateBackward: gateBackwardAVX512,
	gather: gatherAVX2, applyFactors: applyFactorsAVX2, hadamard16: hadamard16AVX2, butterfly: butterflyAVX512,
	prefetch: prefetchAMD64, vecMat: vecMatAVX512, columnDots: columnDotsAVX512, softmax: softmaxAVX512, normalise: normaliseAVX512,
	bfloat16: halfKernels{widenBF16AVX512, dotBF16AVX512, dotTileBF16AVX512},
	float16:  halfKernels{widenF16AVX512, dotF16AVX512, dotTileF16AVX512},
}
