// Package kernel holds the float32 vector and matrix routines that the models
// run on. Each has a plain Go form, which is both the fallback and the reference
// in tests, and vector forms: AVX2 and AVX-512 on amd64, NEON on arm64, and SIMD
// on wasm under GOEXPERIMENT=simd. The widest that the processor supports is
// picked at start-up. The purego build tag turns them off, and so on amd64 does
// GODEBUG=cpu.avx512f=off,cpu.avx2=off.
//
// Weights may be held in 16 bits (see Mat.Resize16); arithmetic is always float32.
//
// A destination may be the same slice as a source, but must not otherwise overlap it.
package kernel

//go:generate go run -C asmgen . -pkg kernel -out ../simd_amd64.s -stubs ../simd_amd64.go
//go:generate go run -C asmgen ./neon -out ../simd_arm64

// block is the number of floats that the vector kernels take at a time. The plain
// Go kernels do the elements that are left over.
const block = 16

// A set is one implementation of every kernel.
type set struct {
	name string
	// panel is the number of columns that tile computes.
	panel int
	tile  func(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, add bool)
	// prefetchingTile, which a set may lack, is tile for tileRows rows. It also
	// prefetches prefetchPerStep·k bytes from the address ahead on.
	prefetchingTile func(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, add bool, ahead uintptr)
	// biasedTile, which a set may lack, starts every row from bias, and prefetches likewise.
	biasedTile func(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, bias *float32, ahead uintptr)
	// prefetch, which a set may lack, asks for n bytes to be brought into the second-level cache.
	prefetch   func(address uintptr, n int)
	transpose8 func(dst *float32, ldd int, src *float32, lds, n int)

	axpy         func(dst, x []float32, a float32)
	affine       func(dst, x []float32, a, b float32)
	mul          func(dst, x, y []float32)
	mulAdd       func(dst, x, y, z []float32)
	pairMax      func(dst, x, y []float32)
	sum          func(x []float32) float32
	dot          func(x, y []float32) float32
	max          func(x []float32) float32
	expSum       func(x []float32, shift float32) float32
	gate         func(dst, x []float32, a, b float32)
	gateBackward func(grad, x []float32, a, b float32)
	gather       func(x, table []float32, entries []int32, mask int32)
	applyFactors func(x []float32, entries []int32)
	hadamard16   func(x []float32)
	butterfly    func(x, y, z, w []float32)

	// A set may lack these, which are then composed of the kernels above.
	vecMat     func(dst, x []float32, m *float32, ldm int)
	columnDots func(dst []float32, rows int, a *float32, lda int, b *float32, ldb int)
	softmax    func(x []float32, limits *float32, scale float32)
	normalise  func(dst, x []float32, centring, share, epsilon float32) float32

	bfloat16, float16 halfKernels
}

var active = append(vectorSets(), plain)[0]

// Name tells which kernels are in use: "avx512", "avx2", "neon", "simd128" or "plain".
func Name() string { return active.name }

// inBlocks returns the length of x, rounded down to a multiple of block.
func inBlocks(x []float32) int { return len(x) &^ (block - 1) }

// Axpy adds a·x to dst.
func Axpy(dst, x []float32, a float32) {
	n := inBlocks(x)
	active.axpy(dst[:n], x[:n], a)
	axpyPlain(dst[n:], x[n:], a)
}

// Affine sets dst to a·x + b.
func Affine(dst, x []float32, a, b float32) {
	n := inBlocks(x)
	active.affine(dst[:n], x[:n], a, b)
	affinePlain(dst[n:], x[n:], a, b)
}

// Mul sets dst to x·y, element by element.
func Mul(dst, x, y []float32) {
	n := inBlocks(x)
	active.mul(dst[:n], x[:n], y[:n])
	mulPlain(dst[n:], x[n:], y[n:])
}

// MulAdd sets dst to x·y + z, element by element.
func MulAdd(dst, x, y, z []float32) {
	n := inBlocks(x)
	active.mulAdd(dst[:n], x[:n], y[:n], z[:n])
	mulAddPlain(dst[n:], x[n:], y[n:], z[n:])
}

// PairMax sets dst to the greater of x and y, element by element.
func PairMax(dst, x, y []float32) {
	n := inBlocks(x)
	active.pairMax(dst[:n], x[:n], y[:n])
	pairMaxPlain(dst[n:], x[n:], y[n:])
}

// Sum adds up x.
func Sum(x []float32) float32 {
	n := inBlocks(x)
	return active.sum(x[:n]) + sumPlain(x[n:])
}

// Dot returns the inner product of x and y.
func Dot(x, y []float32) float32 {
	n := inBlocks(x)
	return active.dot(x[:n], y[:n]) + dotPlain(x[n:], y[n:])
}

// Max returns the greatest element of x, or -Inf if it is empty.
func Max(x []float32) float32 {
	n := inBlocks(x)
	return max(active.max(x[:n]), maxPlain(x[n:]))
}

// ExpSum replaces x by exp(x - shift) and returns its sum. Exponents are
// clamped to ±60.
func ExpSum(x []float32, shift float32) float32 {
	n := inBlocks(x)
	return active.expSum(x[:n], shift) + expSumPlain(x[n:], shift)
}

// A SigmoidGate is the activation x·σ(Linear·x + Cubic·x³), where σ is the logistic
// function. SiLU has this form, and so has the tanh approximation of GELU.
type SigmoidGate struct{ Linear, Cubic float32 }

// Forward sets dst to the activation of x.
func (g SigmoidGate) Forward(dst, x []float32) {
	n := inBlocks(x)
	active.gate(dst[:n], x[:n], g.Linear, g.Cubic)
	gatePlain(dst[n:], x[n:], g.Linear, g.Cubic)
}

// Backward multiplies grad by the activation's derivative at x.
func (g SigmoidGate) Backward(grad, x []float32) {
	n := inBlocks(x)
	active.gateBackward(grad[:n], x[:n], g.Linear, g.Cubic)
	gateBackwardPlain(grad[n:], x[n:], g.Linear, g.Cubic)
}
