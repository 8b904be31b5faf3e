package kernel

// l1Floats is the number of floats that fit half of a 32 KiB first-level cache.
const l1Floats = 4096

// Hadamard replaces x, whose length is a power of two, by its Walsh-Hadamard
// transform in natural order, with no scaling.
func Hadamard(x []float32) {
	piece := block
	switch n := len(x); {
	case n < block:
		hadamardPlain(x)
		return
	case n <= l1Floats:
		active.hadamard16(x)
	default:
		piece = n / 4
		for i := 0; i < n; i += piece {
			Hadamard(x[i : i+piece])
		}
	}
	joinPieces(x, piece, 0, piece)
}

// HadamardJoin does the stages of the transform that join pieces of x. With
// Hadamard on each piece, before or after, that is the whole transform. Unless
// it is all of x, a piece is a power of two and 16 or more.
func (t Threads) HadamardJoin(x []float32, piece int) {
	if piece < len(x) {
		t.For(piece/block, block*len(x)/piece, func(lo, hi int) { joinPieces(x, piece, lo*block, hi*block) })
	}
}

// joinPieces is HadamardJoin for the elements at offsets [lo, hi) of each piece.
func joinPieces(x []float32, piece, lo, hi int) {
	step := piece
	for ; 4*step <= len(x); step *= 4 {
		width, stride := hi-lo, piece
		if width == piece { // adjacent pieces are then one run of memory
			width, stride = step, step
		}
		for rest := x; len(rest) > 0; rest = rest[4*step:] {
			for i := lo; i < step; i += stride {
				active.butterfly(rest[i:][:width], rest[i+step:][:width], rest[i+2*step:][:width], rest[i+3*step:][:width])
			}
		}
	}
	if step == len(x) {
		return
	}
	// One stage is left: a, b become a+b and (a+b) - 2b.
	width, stride := hi-lo, piece
	if width == piece && step <= l1Floats {
		width, stride = step, step
	}
	for i := lo; i < step; i += stride {
		a, b := x[i:][:width], x[i+step:][:width]
		Axpy(a, b, 1)
		Affine(b, b, -2, 0)
		Axpy(b, a, 1)
	}
}

func hadamardPlain(x []float32) {
	for half := 1; half < len(x); half *= 2 {
		for start := 0; start < len(x); start += 2 * half {
			for i := start; i < start+half; i++ {
				x[i], x[i+half] = x[i]+x[i+half], x[i]-x[i+half]
			}
		}
	}
}

func hadamard16Plain(x []float32) {
	for ; len(x) > 0; x = x[block:] {
		hadamardPlain(x[:block])
	}
}

func butterflyPlain(x, y, z, w []float32) {
	for i := range x {
		a, b, c, d := x[i]+y[i], x[i]-y[i], z[i]+w[i], z[i]-w[i]
		x[i], y[i], z[i], w[i] = a+c, b+d, a-c, b-d
	}
}
