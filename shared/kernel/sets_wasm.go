//go:build goexperiment.simd && !purego

package kernel

// A module that uses SIMD does not load where there is none, so there is nothing to detect.
func vectorSets() []set { return []set{simd128} }

// Wasm has no gather, and Go gives it no shuffle, so some kernels stay scalar.
var simd128 = set{
	name: "simd128", panel: 16, tile: tile128, biasedTile: biasedTile128, transpose8: transpose8Unrolled,
	axpy: axpy128, affine: affine128, mul: mul128, mulAdd: mulAdd128, pairMax: pairMax128,
	sum: sum128, dot: dot128, max: max128,
	expSum: expSum128, gate: gate128, gateBackward: gateBackward128,
	gather: gatherPlain, applyFactors: applyFactors128, hadamard16: hadamard16x128, butterfly: butterfly128,
	vecMat: vecMat128, columnDots: columnDots128, softmax: softmax128, normalise: normalise128,
	bfloat16: halfKernels{widen: widenBF16x128, dot: dotByWidening(widenBF16x128, dot128)},
	float16:  halfKernels{widen: widenF16x128, dot: dotByWidening(widenF16x128, dot128)},
}

var zeroRow [block]float32

func tile128(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, add bool) {
	start, ldStart := &zeroRow[0], 0
	if add {
		start, ldStart = c, ldc
	}
	tileFrom128(rows, k, a, lda, b, ldb, c, ldc, start, ldStart)
}

func biasedTile128(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, bias *float32, _ uintptr) {
	tileFrom128(rows, k, a, lda, b, ldb, c, ldc, bias, 0)
}

// The rest are in assembly because the compiler sends each iteration of a loop through
// a jump table, across which engines keep few values in registers.

// tileFrom128 starts the rows of c from those at start, which are ldStart apart.
//
//go:noescape
func tileFrom128(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, start *float32, ldStart int)

//go:noescape
func vecMat128(dst, x []float32, m *float32, ldm int)

//go:noescape
func columnDots128(dst []float32, rows int, a *float32, lda int, b *float32, ldb int)

//go:noescape
func axpy128(dst, x []float32, a float32)

//go:noescape
func affine128(dst, x []float32, a, b float32)

//go:noescape
func mul128(dst, x, y []float32)

//go:noescape
func mulAdd128(dst, x, y, z []float32)

//go:noescape
func pairMax128(dst, x, y []float32)

//go:noescape
func sum128(x []float32) float32

//go:noescape
func dot128(x, y []float32) float32

//go:noescape
func max128(x []float32) float32

//go:noescape
func normalise128(dst, x []float32, centring, share, epsilon float32) float32

//go:noescape
func expSum128(x []float32, shift float32) float32

//go:noescape
func softmax128(x []float32, limits *float32, scale float32)

//go:noescape
func gate128(dst, x []float32, a, b float32)

//go:noescape
func gateBackward128(dst, x []float32, a, b float32)
