package kernel

import "sync"

// Most models store a layer's weights with a row for each output, so the product
// is a·wᵀ. Copying a large w into panels would transpose all of it, which for a few
// dozen tokens takes as long as the arithmetic. So the factors change places:
// cᵀ = w·aᵀ. Only a and c are then transposed, and w is read in order, once for
// each block of tokens.
const (
	// largeFloats is the size of a float32 w above which the swap pays.
	largeFloats = 1 << 17
	// The panels of a block of a, at most 512 KiB, stay in the second-level cache.
	swappedTokens, swappedDepth = 128, 1024
	// swappedOutputs rows of w give whole tiles, and whole cache lines of c.
	swappedOutputs = 8 * tileRows
	// widenedStride is an odd number of cache lines, as aStride is.
	widenedStride = swappedDepth + 16
)

type swappedScratch struct {
	panels  [swappedDepth * swappedTokens]float32
	widened [tileRows * widenedStride]float32
	sums    [swappedOutputs * swappedTokens]float32
}

var swappedScratches = sync.Pool{New: func() any { return new(swappedScratch) }}

// multiplySwapped sets c to a·wᵀ, or adds that.
func multiplySwapped(c, a, w Mat, add bool) {
	s := swappedScratches.Get().(*swappedScratch)
	defer swappedScratches.Put(s)
	blocks := (a.Cols + swappedDepth - 1) / swappedDepth
	step := ((a.Cols+blocks-1)/blocks + block - 1) &^ (block - 1)
	for i := 0; i < c.Rows; i += swappedTokens {
		tokens := min(swappedTokens, c.Rows-i)
		for k := 0; k < a.Cols; k += step {
			depth := min(step, a.Cols-k)
			pack(s.panels[:], a.Slice(i, k, tokens, depth).T())
			for j := 0; j < c.Cols; j += swappedOutputs {
				outputs := min(swappedOutputs, c.Cols-j)
				s.tiles(c.Slice(i, j, tokens, outputs), w.Slice(j, k, outputs, depth), add || k > 0)
			}
		}
	}
}

// tiles multiplies some rows of w by the panels, into c.
func (s *swappedScratch) tiles(c, w Mat, add bool) {
	tile, panel := active.tile, active.panel
	sums := Mat{Data: s.sums[:], Rows: c.Cols, Cols: c.Rows, Stride: swappedTokens}
	if add {
		clear(sums.Data) // the columns past the last token must not build up
		c.T().copyTo(sums.Data, sums.Stride)
	}
	for j := 0; j < w.Rows; j += tileRows {
		rows := w.SliceRows(j, min(tileRows, w.Rows-j))
		if w.half != nil {
			rows.copyTo(s.widened[:], widenedStride)
			rows.Data, rows.Stride = s.widened[:], widenedStride
		}
		for i := 0; i < c.Rows; i += panel {
			tile(rows.Rows, w.Cols, &rows.Data[0], rows.Stride, &s.panels[i*w.Cols], panel, &sums.Data[j*sums.Stride+i], sums.Stride, add)
		}
	}
	sums.T().copyTo(c.Data, c.Stride)
}
