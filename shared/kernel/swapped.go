package kernel

import (
	"sync"
	"unsafe"
)

// Most models store a layer's weights with a row for each output, so the product
// is a·wᵀ. Copying a large w into panels would transpose all of it, which for a few
// dozen tokens takes as long as the arithmetic. So the factors change places:
// cᵀ = w·aᵀ. Only a and c are then transposed, and w is read in order, once for
// each block of tokens.
const (
	// largeFloats is the size of a float32 w above which the swap pays.
	largeFloats = 1 << 17
	// The panels of a block of a, at most 1 MiB, stay in the second-level cache.
	swappedTokens, swappedDepth = 128, 2048
	// swappedOutputs rows of w give whole tiles, and whole cache lines of c.
	swappedOutputs = 8 * tileRows
	// prefetchPerStep is the bytes that prefetchingTile asks for in each step of depth.
	prefetchPerStep = 16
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
		// The next rows are fetched from memory during the arithmetic on these.
		ahead, end := rows.address(tileRows), rows.address(2*tileRows)
		if w.half != nil {
			rows.copyTo(s.widened[:], widenedStride)
			rows.Data, rows.Stride = s.widened[:], widenedStride
		}
		for i := 0; i < c.Rows; i += panel {
			a, b, sum := &rows.Data[0], &s.panels[i*w.Cols], &sums.Data[j*sums.Stride+i]
			if ahead < end && rows.Rows == tileRows && active.prefetchingTile != nil {
				active.prefetchingTile(tileRows, w.Cols, a, rows.Stride, b, panel, sum, sums.Stride, add, ahead)
				ahead += prefetchPerStep * uintptr(w.Cols)
			} else {
				tile(rows.Rows, w.Cols, a, rows.Stride, b, panel, sum, sums.Stride, add)
			}
		}
	}
	sums.T().copyTo(c.Data, c.Stride)
}

// address returns where a row starts, or would if m had that many. It is only for prefetching.
func (m *Mat) address(row int) uintptr {
	if m.half != nil {
		return addressOf(&m.half[0]) + uintptr(2*row*m.Stride)
	}
	return addressOf(&m.Data[0]) + uintptr(4*row*m.Stride)
}

func addressOf[T any](p *T) uintptr { return uintptr(unsafe.Pointer(p)) }
