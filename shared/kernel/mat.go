package kernel

// A Mat is a view of Rows×Cols floats. Element (i, j) is Data[i*Stride+j], or
// Data[j*Stride+i] in a view made by T.
type Mat struct {
	Data               []float32
	Rows, Cols, Stride int
	transposed         bool
}

// NewMat allocates a matrix of zeros.
func NewMat(rows, cols int) Mat { return View(make([]float32, rows*cols), rows, cols) }

// View reads the start of data as a matrix, row after row.
func View(data []float32, rows, cols int) Mat {
	return Mat{Data: data[:rows*cols], Rows: rows, Cols: cols, Stride: cols}
}

// Resize gives m a new shape, allocating only if it has never been as large.
// The contents are then arbitrary.
func (m *Mat) Resize(rows, cols int) {
	if cap(m.Data) < rows*cols {
		m.Data = alloc[float32](rows * cols)
	}
	*m = View(m.Data, rows, cols)
}

// T returns the transposed view, for use as a factor of a product.
func (m Mat) T() Mat {
	m.Rows, m.Cols, m.transposed = m.Cols, m.Rows, !m.transposed
	return m
}

// Row returns row i of a matrix that is not transposed.
func (m Mat) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols:m.Cols] }

// Slice returns the rows×cols view whose first element is (row, col).
func (m Mat) Slice(row, col, rows, cols int) Mat {
	if m.transposed {
		row, col = col, row
	}
	m.Data, m.Rows, m.Cols = m.Data[row*m.Stride+col:], rows, cols
	return m
}

// SliceRows returns the view of n whole rows that starts at row.
func (m Mat) SliceRows(row, n int) Mat { return m.Slice(row, 0, n, m.Cols) }

// mustFit panics unless Data holds every element, since assembly checks no bounds.
func (m Mat) mustFit() {
	if m.transposed {
		m = m.T()
	}
	_ = m.Data[(m.Rows-1)*m.Stride+m.Cols-1]
}

// copyTo writes m's elements to dst, row after row, with rows stride apart.
func (m Mat) copyTo(dst []float32, stride int) {
	if !m.transposed {
		for i := range m.Rows {
			copy(dst[i*stride:], m.Row(i))
		}
		return
	}
	rows, cols := m.Rows&^7, m.Cols&^7
	for j := 0; j < cols && rows > 0; j += 8 {
		active.transpose8(&dst[j], stride, &m.Data[j*m.Stride], m.Stride, rows)
	}
	for j := range m.Cols {
		first := 0
		if j < cols {
			first = rows
		}
		for i := first; i < m.Rows; i++ {
			dst[i*stride+j] = m.Data[j*m.Stride+i]
		}
	}
}

// Set makes m a copy of src, which may be transposed.
func (m *Mat) Set(src Mat) {
	src.mustFit()
	m.Resize(src.Rows, src.Cols)
	src.copyTo(m.Data, m.Stride)
}
