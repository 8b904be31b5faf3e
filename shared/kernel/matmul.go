package kernel

import "sync"

// A product is cut so that a panel of b stays in the first-level cache while
// tiles of a pass over it, and the copied blocks of a and b stay in the second.
const (
	tileRows   = 6
	maxPanel   = 32
	blockRows  = 144
	blockDepth = 256
	blockCols  = 128
	// aStride is an odd number of cache lines, which spreads rows over all cache sets.
	aStride = blockDepth + 16

	// With at most streamRows rows, as in decoding, the time goes on reading b
	// from memory: b is then read in place, streamDepth rows at a time.
	streamRows  = 2 * tileRows
	streamDepth = 8
	// A large float32 b is read in place for up to batchRows rows too, as in decoding
	// a batch, since copying it would take as long as the arithmetic. More rows of
	// it are then taken at a time, to spread the cost of loading and storing c.
	batchRows, batchDepth = 32, 32
	// cachedFloats is the size up to which b is taken to be in cache already.
	cachedFloats = 1 << 14
)

type scratch struct {
	b    [blockDepth * blockCols]float32
	a    [blockRows * aStride]float32
	edge [tileRows * maxPanel]float32
	// widened has the rows of a 16-bit b that stream is working on.
	widened Mat
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// MatMul sets c to a·b. Either factor may be transposed, and b may be 16-bit.
func (t Threads) MatMul(c, a, b Mat) { t.product(c, a, b, false) }

// MatMulAdd adds a·b to c.
func (t Threads) MatMulAdd(c, a, b Mat) { t.product(c, a, b, true) }

// MatMulBias sets c to a·b, plus bias in every row.
func (t Threads) MatMulBias(c, a, b Mat, bias []float32) {
	if b.packed && active.biasedTile != nil {
		mustMatch(&c, &a, &b)
		t.packedProduct(c, a, b, false, bias[:c.Cols])
		return
	}
	for i := range c.Rows {
		copy(c.Row(i), bias)
	}
	t.MatMulAdd(c, a, b)
}

// mustMatch panics unless c can hold a·b, and all three fit their memory.
func mustMatch(c, a, b *Mat) {
	if a.Cols != b.Rows || c.Rows != a.Rows || c.Cols != b.Cols || c.transposed {
		panic("kernel: matrix shapes do not match")
	}
	a.mustFit()
	b.mustFit()
	c.mustFit()
}

func (t Threads) product(c, a, b Mat, add bool) {
	if mustMatch(&c, &a, &b); b.packed {
		t.packedProduct(c, a, b, add, nil)
		return
	}
	if n := dotRows(a, b); n == c.Rows {
		t.dots(c, a, b.T(), add)
		return
	} else if n > 0 {
		rest := c.Rows - n
		t.dots(c.SliceRows(rest, n), a.SliceRows(rest, n), b.T(), add)
		c, a = c.SliceRows(0, rest), a.SliceRows(0, rest)
	}
	if t <= 1 {
		multiply(c, a, b, add)
	} else {
		t.split(c, a, b, add)
	}
}

// split divides the longer side of c among the threads. Every path of multiply sums an element
// in order of depth, so the cut does not show in the result.
func (t Threads) split(c, a, b Mat, add bool) {
	if c.Rows > c.Cols {
		t.For(c.Rows, c.Cols*a.Cols, func(lo, hi int) {
			multiply(c.SliceRows(lo, hi-lo), a.SliceRows(lo, hi-lo), b, add)
		})
		return
	}
	t.For((c.Cols+maxPanel-1)/maxPanel, maxPanel*max(c.Rows, 4)*a.Cols, func(lo, hi int) {
		lo, hi = lo*maxPanel, min(hi*maxPanel, c.Cols)
		multiply(c.Slice(0, lo, c.Rows, hi-lo), a, b.Slice(0, lo, b.Rows, hi-lo), add)
	})
}

func multiply(c, a, b Mat, add bool) {
	if b.transposed && (b.half != nil || b.Rows*b.Cols > largeFloats && c.Rows > streamRows) {
		multiplySwapped(c, a, b.T(), add)
		return
	}
	batch := c.Rows <= batchRows && b.half == nil && b.Rows*b.Cols > largeFloats
	if (c.Rows <= streamRows || batch || readsAsPacked(b)) && !a.transposed && !b.transposed {
		done := c.Cols - c.Cols%active.panel
		stream(c, a, b, done, add)
		if done == c.Cols {
			return
		}
		c, b = c.Slice(0, done, c.Rows, c.Cols-done), b.Slice(0, done, b.Rows, b.Cols-done)
	}
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	blocks := (c.Rows + blockRows - 1) / blockRows
	step := (c.Rows + blocks - 1) / blocks
	for i := 0; i < c.Rows; i += step {
		rows := min(step, c.Rows-i)
		for k := 0; k < a.Cols; k += blockDepth {
			depth := min(blockDepth, a.Cols-k)
			a.Slice(i, k, rows, depth).copyTo(s.a[:], aStride)
			for j := 0; j < c.Cols; j += blockCols {
				cols := min(blockCols, c.Cols-j)
				pack(s.b[:], b.Slice(k, j, depth, cols))
				nextK, nextJ := k, j+blockCols
				if nextJ >= c.Cols {
					nextK, nextJ = k+depth, 0
				}
				ahead := prefetcherOf(&b, nextK, nextJ, blockDepth, blockCols, tileCount(rows, cols))
				s.tiles(c.Slice(i, j, rows, cols), depth, add || k > 0, &ahead)
			}
		}
	}
}

// readsAsPacked reports whether b is so small, or its rows so short, that a copy would be read no faster.
func readsAsPacked(b Mat) bool {
	return b.Rows*b.Cols <= cachedFloats || b.Stride <= 2*maxPanel && b.Rows*b.Cols <= largeFloats
}

// stream computes the first cols columns of c, a whole number of panels.
func stream(c, a, b Mat, cols int, add bool) {
	tile, panel := active.tile, active.panel
	step := streamDepth
	if readsAsPacked(b) {
		step = b.Rows
	} else if c.Rows > streamRows {
		step = batchDepth
	}
	var widened *Mat
	if b.half != nil {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		widened = &s.widened
	}
	for k := 0; k < a.Cols; k += step {
		depth := min(step, a.Cols-k)
		rows := b.SliceRows(k, depth)
		if widened != nil {
			widened.Set(rows)
			rows = *widened
		}
		ahead := prefetcherOf(&b, k+depth, 0, step, cols, tileCount(c.Rows, cols))
		for j := 0; j < cols; j += panel {
			from := &rows.Data[j]
			for i, height := 0, 0; i < c.Rows; i += height {
				ahead.next()
				height = tileHeight(c.Rows - i)
				tile(height, depth, &a.Data[i*a.Stride+k], a.Stride, from, rows.Stride, &c.Data[i*c.Stride+j], c.Stride, add)
			}
		}
		add = true
	}
}

// pack copies a block of b into panels, each contiguous, the last padded with zeros.
func pack(panels []float32, b Mat) {
	panel, done := active.panel, 0
	if !b.transposed && panel%block == 0 {
		// Going row by row reads memory in order.
		done = b.Cols - b.Cols%panel
		widen := active.half(b.bfloat).widen
		for k := range b.Rows {
			if b.half != nil {
				for j := 0; j < done; j += panel {
					widen(panels[j*b.Rows+k*panel:][:panel], b.half[k*b.Stride+j:][:panel])
				}
				continue
			}
			from := b.Data[k*b.Stride:][:done]
			for j := 0; j < done; j += block {
				within := j & (panel - 1)
				run := [block]float32(from[j:])
				*(*[block]float32)(panels[(j-within)*b.Rows+k*panel+within:]) = run
			}
		}
	}
	for j := done; j < b.Cols; j += panel {
		to := panels[j*b.Rows:][:panel*b.Rows]
		if b.Cols-j < panel {
			clear(to)
		}
		b.Slice(0, j, b.Rows, min(panel, b.Cols-j)).copyTo(to, panel)
	}
}

// tileHeight returns the rows of the next tile, given the rows that are left. A tile
// of under four has too few independent sums to keep the processor busy, so the
// last two tiles share their rows evenly.
func tileHeight(left int) int {
	if left > tileRows && left < 2*tileRows {
		return (left + 1) / 2
	}
	return min(left, tileRows)
}

// tileCount returns the number of whole panels' tiles in rows×cols of a product, or 1 if there is none.
func tileCount(rows, cols int) int { return max((rows+tileRows-1)/tileRows*(cols/active.panel), 1) }

// tiles multiplies the copied blocks into c.
func (s *scratch) tiles(c Mat, depth int, add bool, ahead *prefetcher) {
	tile, panel := active.tile, active.panel
	for j := 0; j < c.Cols; j += panel {
		for i, rows := 0, 0; i < c.Rows; i += rows {
			ahead.next()
			rows = tileHeight(c.Rows - i)
			a, b := &s.a[i*aStride], &s.b[j*depth]
			if j+panel <= c.Cols {
				tile(rows, depth, a, aStride, b, panel, &c.Data[i*c.Stride+j], c.Stride, add)
				continue
			}
			part := c.Slice(i, j, rows, c.Cols-j)
			edge := View(s.edge[:], rows, panel).Slice(0, 0, rows, part.Cols)
			clear(s.edge[:])
			part.copyTo(edge.Data, panel)
			tile(rows, depth, a, aStride, b, panel, &s.edge[0], panel, add)
			edge.copyTo(part.Data, part.Stride)
		}
	}
}
