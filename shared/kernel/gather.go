package kernel

// A Selection is a sparse matrix with one entry in each row: a small integer
// factor, and the index of the table element that it multiplies. Indices are
// below 2¹⁷ and factors within ±2¹⁴, so an entry fits 32 bits.
type Selection []int32

// indexBits is the number of an entry's low bits that hold the index.
const indexBits = 17

// Resize gives s n entries, whose contents are then arbitrary.
func (s *Selection) Resize(n int) {
	if cap(*s) < n {
		*s = alloc[int32](n)
	}
	*s = (*s)[:n]
}

// Set sets entry i.
func (s Selection) Set(i int, index, factor int32) { s[i] = factor<<indexBits | index }

// indexMask keeps every index inside a table whose length is a power of two.
func indexMask(table []float32) int32 {
	_ = table[0]
	return int32(len(table)-1) & (1<<indexBits - 1)
}

// Gather sets dst[i] to entry i's factor times the element of table that it indexes.
func (s Selection) Gather(dst, table []float32) {
	mask, n := indexMask(table), inBlocks(dst)
	active.gather(dst[:n], table, s[:n], mask)
	gatherPlain(dst[n:], table, s[n:], mask)
}

func gatherPlain(x, table []float32, entries []int32, mask int32) {
	for i, e := range entries[:len(x)] {
		x[i] = float32(e>>indexBits) * table[e&mask]
	}
}

// Scatter is the transpose of Gather: it adds entry i's factor times x[i] to the
// element of table that it indexes. It overwrites x.
func (s Selection) Scatter(table, x []float32) {
	mask, n := indexMask(table), inBlocks(x)
	active.applyFactors(x[:n], s[:n])
	applyFactorsPlain(x[n:], s[n:])
	// Indices repeat, so these additions cannot share a vector.
	for i, e := range s[:len(x)] {
		table[e&mask] += x[i]
	}
}

func applyFactorsPlain(x []float32, entries []int32) {
	for i, e := range entries[:len(x)] {
		x[i] *= float32(e >> indexBits)
	}
}
