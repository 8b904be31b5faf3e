package kernel

// dotRows returns how many of a's last rows are best multiplied by b as inner
// products. That needs a transposed b, and spares copying either factor into panels.
func dotRows(a, b Mat) int {
	const fewFloatRows, fewHalfRows = 4, 8 // with more rows than these, the copy into panels pays for itself
	switch {
	case a.transposed || !b.transposed:
		return 0
	case b.half == nil && a.Rows <= fewFloatRows:
		return a.Rows
	case b.half == nil:
		return 0
	}
	// Other rows go a panel at a time, and a part of a panel costs as much as a whole one.
	most := fewHalfRows
	if hasDotTile(b, a.Cols) {
		most = active.panel * 5 / 8
	}
	if rest := a.Rows % active.panel; rest <= most {
		return rest
	}
	return 0
}

func hasDotTile(w Mat, depth int) bool {
	return w.half != nil && active.half(w.bfloat).dotTile != nil && depth%block == 0
}

// dots multiplies a by the transpose of w. Threads take pairs of w's rows.
func (t Threads) dots(c, a, w Mat, add bool) {
	t.For((w.Rows+1)/2, 2*max(a.Rows, 4)*a.Cols, func(lo, hi int) {
		w, tiled := w, hasDotTile(w, a.Cols) && a.Rows >= 4
		sums := new([8]float32)
		put := func(i, j int, sum float32) {
			if add {
				sum += c.Data[i*c.Stride+j]
			}
			c.Data[i*c.Stride+j] = sum
		}
		for j := 2 * lo; j < min(2*hi, w.Rows); j += 2 {
			done := 0
			// One row is quicker alone. Two or three make a tile with the rows before them.
			for ; tiled && j+1 < w.Rows && a.Rows-done > 1; done = min(done+4, a.Rows) {
				first := min(done, a.Rows-4)
				active.half(w.bfloat).dotTile(sums, &a.Data[first*a.Stride], a.Stride, &w.half[j*w.Stride], w.Stride, a.Cols)
				for i := done; i < first+4; i++ {
					put(i, j, sums[2*(i-first)])
					put(i, j+1, sums[2*(i-first)+1])
				}
			}
			for row := j; row < min(j+2, w.Rows); row++ {
				for i := done; i < a.Rows; i++ {
					put(i, row, w.DotRow(a.Data[i*a.Stride:][:a.Cols], row))
				}
			}
		}
	})
}
