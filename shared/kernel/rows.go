package kernel

import (
	"math"
	"slices"
)

// The routines here mostly work on short rows, where a call for each pass would take longer
// than its arithmetic. Some sets have one kernel for all of a routine's passes.

// Combine adds to dst the rows of m, each times its weight. It is a product with one
// row, but may sum in any order, which is quicker. m is not transposed, and is float32.
func (m *Mat) Combine(dst, weights []float32) {
	m.mustFit()
	dst, weights = dst[:m.Cols], weights[:m.Rows]
	done := 0
	if active.vecMat != nil {
		done = inBlocks(dst)
		active.vecMat(dst[:done], weights, &m.Data[0], m.Stride)
	}
	for ; done+active.panel <= m.Cols; done += active.panel {
		active.tile(1, m.Rows, &weights[0], 0, &m.Data[done], m.Stride, &dst[done], 0, true)
	}
	for i := 0; i < m.Rows && done < m.Cols; i++ {
		axpyPlain(dst[done:], m.Row(i)[done:], weights[i])
	}
}

// ColumnDots adds to dst the inner product of each column of m with the same column
// of other. Neither is transposed, and both are float32.
func (m *Mat) ColumnDots(dst []float32, other *Mat) {
	if m.Rows != other.Rows || m.Cols != other.Cols {
		panic("kernel: matrix shapes do not match")
	}
	m.mustFit()
	other.mustFit()
	dst = dst[:m.Cols]
	done := 0
	if active.columnDots != nil {
		done = inBlocks(dst)
		active.columnDots(dst[:done], m.Rows, &m.Data[0], m.Stride, &other.Data[0], other.Stride)
	}
	for i := 0; i < m.Rows && done < m.Cols; i++ {
		MulAdd(dst[done:], m.Row(i)[done:], other.Row(i)[done:], dst[done:])
	}
}

// shortRow is the longest for which softmaxLimits has room.
const shortRow = 512

// softmaxLimits, read from the right place, tells the softmax kernel which elements count.
var softmaxLimits = slices.Concat(slices.Repeat([]float32{float32(math.Inf(1))}, shortRow), slices.Repeat([]float32{float32(math.Inf(-1))}, block))

// Softmax replaces the first n elements of row by the softmax of scale times them,
// and the rest by zeros. n and scale are positive. It is fastest if row has room for n
// rounded up to a multiple of 16.
func Softmax(row []float32, n int, scale float32) {
	x := row[:min((n+block-1)&^(block-1), len(row))]
	if active.softmax != nil && len(x)%block == 0 && n <= shortRow {
		active.softmax(x, &softmaxLimits[shortRow-n], scale)
		clear(row[len(x):])
		return
	}
	for i := n; i < len(x); i++ {
		x[i] = -math.MaxFloat32
	}
	Affine(x, x, scale, 0)
	Affine(x, x, 1/ExpSum(x, Max(x)), 0)
	clear(row[n:])
}

// Normalise sets dst to x, less its mean if centred, over the root of that vector's
// mean square plus epsilon. It returns the inverse of that root.
func Normalise(dst, x []float32, centred bool, epsilon float32) float32 {
	var centring float32
	share := 1 / float32(len(x))
	if centred {
		centring = share
	}
	if active.normalise != nil && len(x)%block == 0 {
		return active.normalise(dst[:len(x)], x, centring, share, epsilon)
	}
	if centred {
		Affine(dst, x, 1, -centring*Sum(x))
		x = dst[:len(x)]
	}
	inverse := float32(1 / math.Sqrt(float64(share*Dot(x, x)+epsilon)))
	Affine(dst, x, inverse, 0)
	return inverse
}
