package kernel

// IndexBits is the number of low bits of an entry that hold an index. The bits
// above hold a signed whole factor.
const IndexBits = 17

// indexMask keeps every index inside a table whose length is a power of two.
func indexMask(table []float32) int32 {
	_ = table[0]
	return int32(len(table)-1) & (1<<IndexBits - 1)
}

// Gather sets dst[i] to entry i's factor times the element of table that it indexes.
func Gather(dst, table []float32, entries []int32) {
	mask, n := indexMask(table), whole(dst)
	active.gather(dst[:n], table, entries[:n], mask)
	gatherPlain(dst[n:], table, entries[n:], mask)
}

func gatherPlain(x, table []float32, entries []int32, mask int32) {
	for i, e := range entries[:len(x)] {
		x[i] = float32(e>>IndexBits) * table[e&mask]
	}
}

// Scatter is the transpose of Gather: it adds entry i's factor times x[i] to the
// element of table that it indexes. It overwrites x.
func Scatter(table, x []float32, entries []int32) {
	mask, n := indexMask(table), whole(x)
	active.weigh(x[:n], entries[:n])
	weighPlain(x[n:], entries[n:])
	// Indices repeat, so these additions cannot share a vector.
	for i, e := range entries[:len(x)] {
		table[e&mask] += x[i]
	}
}

func weighPlain(x []float32, entries []int32) {
	for i, e := range entries[:len(x)] {
		x[i] *= float32(e >> IndexBits)
	}
}
