package kernel

// Packed returns a copy of m in the order that a product reads it, which spares each
// product a copy of its own. The result serves only as a whole right factor, of a
// left one that is not transposed. A matrix that cannot be packed is returned as it is.
func (m Mat) Packed() Mat {
	if m.half != nil || m.Cols%active.panel != 0 {
		return m
	}
	m.mustFit()
	p := NewMat(m.Rows, m.Cols)
	pack(p.Data, m)
	p.packed = true
	return p
}

// packedProduct starts each row of c from bias, if that is not nil.
func (t Threads) packedProduct(c, a, b Mat, add bool, bias []float32) {
	if a.transposed {
		panic("kernel: a packed matrix needs a left factor that is not transposed")
	}
	panel, depth := active.panel, b.Rows
	t.For(c.Cols/panel, panel*c.Rows*depth, func(lo, hi int) {
		for j := lo * panel; j < hi*panel; j += panel {
			from := &b.Data[j*depth]
			// The next panel is fetched during the arithmetic on this one.
			ahead, step := addressOf(from)+uintptr(4*panel*depth), uintptr(prefetchPerStep*depth)
			last := ahead + uintptr(4*panel*depth) - step
			for i, rows := 0, 0; i < c.Rows; i, ahead = i+rows, min(ahead+step, last) {
				rows = tileHeight(c.Rows - i)
				left, to := &a.Data[i*a.Stride], &c.Data[i*c.Stride+j]
				if bias != nil {
					active.biasedTile(rows, depth, left, a.Stride, from, panel, to, c.Stride, &bias[j], ahead)
				} else {
					active.tile(rows, depth, left, a.Stride, from, panel, to, c.Stride, add)
				}
			}
		}
	})
}
