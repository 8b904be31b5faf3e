package kernel

// A prefetcher asks for a block of a large matrix a part at a time, during the arithmetic
// on the block before it. The processor's own prefetching follows too few rows at once, and
// stops at each page. The zero value does nothing.
type prefetcher struct {
	// row is the address of the row in hand, of which done bytes have been asked for.
	row                    uintptr
	done, rowBytes, stride int
	rows                   int
	// part is the bytes that each call of next asks for.
	part int
}

// prefetcherOf returns one for up to rows×cols of b from (row, col) on, in so many parts.
func prefetcherOf(b *Mat, row, col, rows, cols, parts int) prefetcher {
	if active.prefetch == nil || b.transposed || b.half != nil || b.Rows*b.Cols <= largeFloats {
		return prefetcher{}
	}
	const cacheLine = 64
	p := prefetcher{row: b.address(row) + uintptr(4*col), rowBytes: 4 * min(cols, b.Cols-col), stride: 4 * b.Stride, rows: min(rows, b.Rows-row)}
	p.part = (p.rows*p.rowBytes/parts + cacheLine - 1) &^ (cacheLine - 1)
	return p
}

func (p *prefetcher) next() {
	for left := p.part; left > 0 && p.rows > 0; {
		n := min(left, p.rowBytes-p.done)
		active.prefetch(p.row+uintptr(p.done), n)
		if left, p.done = left-n, p.done+n; p.done == p.rowBytes {
			p.row, p.done, p.rows = p.row+uintptr(p.stride), 0, p.rows-1
		}
	}
}
