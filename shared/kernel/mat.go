package kernel

// A Mat is a view of Rows×Cols floats. Element (i, j) is Data[i*Stride+j], or
// Data[j*Stride+i] in a view made by T.
type Mat struct {
	Data               []float32
	Rows, Cols, Stride int
	// half takes the place of Data in a matrix of 16-bit values.
	half               []uint16
	transposed, bfloat bool
	// packed marks the result of Packed.
	packed bool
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
	m.Data, m.Rows, m.Cols, m.Stride = m.Data[:rows*cols], rows, cols, cols
	m.half, m.transposed, m.bfloat, m.packed = nil, false, false, false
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
	if m.Rows, m.Cols = rows, cols; m.half == nil {
		m.Data = m.Data[row*m.Stride+col:]
	} else {
		m.half = m.half[row*m.Stride+col:]
	}
	return m
}

// SliceRows returns the view of n whole rows that starts at row.
func (m Mat) SliceRows(row, n int) Mat { return m.Slice(row, 0, n, m.Cols) }

// Reshape reads the start of a matrix with no gaps between its rows in a new shape.
func (m Mat) Reshape(rows, cols int) Mat {
	if m.half == nil {
		return View(m.Data, rows, cols)
	}
	return Mat{Rows: rows, Cols: cols, Stride: cols, half: m.half[:rows*cols], bfloat: m.bfloat}
}

// mustFit panics unless Data holds every element, since assembly checks no bounds.
func (m *Mat) mustFit() {
	rows, cols := m.Rows, m.Cols
	if m.transposed {
		rows, cols = cols, rows
	}
	if (rows-1)*m.Stride+cols > len(m.Data)+len(m.half) {
		panic("kernel: a matrix is larger than its memory")
	}
}

// copyTo writes m's elements to dst, row after row, with rows stride apart.
// A transposed m must hold float32.
func (m Mat) copyTo(dst []float32, stride int) {
	if !m.transposed {
		for i := range m.Rows {
			if m.half == nil {
				copy(dst[i*stride:], m.Row(i))
			} else {
				m.ReadRow(dst[i*stride:], i)
			}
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

// Set makes m a float32 copy of src, which may be transposed or 16-bit but not both.
func (m *Mat) Set(src Mat) {
	src.mustFit()
	m.Resize(src.Rows, src.Cols)
	src.copyTo(m.Data, m.Stride)
}
