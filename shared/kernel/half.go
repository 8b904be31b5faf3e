package kernel

import (
	"math"

	"github.com/x448/float16"
)

// A halfKernels has the kernels for one 16-bit format. Widening to float32 is
// exact, so results are those that the widened values would give.
type halfKernels struct {
	widen func(x []float32, w []uint16)
	dot   func(x []float32, w []uint16) float32
	// dotTile, which a set may lack, sets sums[2i+j] to the inner product of row i of
	// x and row j of w, for four rows and two. k is a positive multiple of block.
	dotTile func(sums *[8]float32, x *float32, ldx int, w *uint16, ldw, k int)
}

// Resize16 makes m a new matrix of 16-bit values: bfloat16, or else IEEE float16.
// It returns their memory for the caller to fill with finite values.
//
// Such a matrix has no Data, and no Row. It can be sliced, transposed, used as a
// product's right factor, and widened by ReadRow or Set.
func (m *Mat) Resize16(rows, cols int, bfloat bool) []uint16 {
	*m = Mat{Rows: rows, Cols: cols, Stride: cols, half: alloc[uint16](rows * cols), bfloat: bfloat}
	return m.half
}

// Bits16 returns what Resize16 did and was told, or nil for a float32 matrix.
func (m Mat) Bits16() (values []uint16, bfloat bool) { return m.half, m.bfloat }

// ReadRow copies row i of a matrix that is not transposed to the start of dst.
func (m Mat) ReadRow(dst []float32, i int) {
	if m.half == nil {
		copy(dst[:m.Cols], m.Row(i))
		return
	}
	w, n := m.half[i*m.Stride:][:m.Cols], m.Cols&^(block-1)
	active.half(m.bfloat).widen(dst[:n], w[:n])
	if n < m.Cols {
		plain.half(m.bfloat).widen(dst[n:m.Cols], w[n:])
	}
}

// DotRow returns the inner product of x and row i of a matrix that is not transposed.
func (m *Mat) DotRow(x []float32, i int) float32 {
	if m.half == nil {
		return Dot(x, m.Row(i))
	}
	w, n := m.half[i*m.Stride:][:len(x)], inBlocks(x)
	sum := active.half(m.bfloat).dot(x[:n], w[:n])
	if n < len(x) {
		sum += plain.half(m.bfloat).dot(x[n:], w[n:])
	}
	return sum
}

func (s *set) half(bfloat bool) *halfKernels {
	if bfloat {
		return &s.bfloat16
	}
	return &s.float16
}

func widenBF16Plain(x []float32, w []uint16) {
	for i, v := range w[:len(x)] {
		x[i] = math.Float32frombits(uint32(v) << 16)
	}
}

func widenF16Plain(x []float32, w []uint16) {
	for i, v := range w[:len(x)] {
		x[i] = float16.Frombits(v).Float32()
	}
}

// dotByWidening makes an inner product from a kernel that widens and one for floats.
func dotByWidening(widen func([]float32, []uint16), dot func(x, y []float32) float32) func([]float32, []uint16) float32 {
	return func(x []float32, w []uint16) (sum float32) {
		s := scratches.Get().(*scratch)
		for len(x) > 0 {
			n := min(len(x), l1Floats)
			widen(s.b[:n], w[:n])
			sum += dot(x[:n], s.b[:n])
			x, w = x[n:], w[n:]
		}
		scratches.Put(s)
		return sum
	}
}
