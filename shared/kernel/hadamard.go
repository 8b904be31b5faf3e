package kernel

// leaf floats fit the first-level cache.
const leaf = 4096

// Hadamard replaces x, whose length is a power of two, by its Walsh-Hadamard
// transform in natural order, with no scaling.
func Hadamard(x []float32) {
	n, done := len(x), min(len(x), block)
	switch {
	case n < block:
		hadamardPlain(x)
	case n <= leaf:
		active.hadamard16(x)
	default:
		done = n / 4
		for i := 0; i < n; i += done {
			Hadamard(x[i : i+done])
		}
	}
	for ; 4*done <= n; done *= 4 {
		for rest := x; len(rest) > 0; rest = rest[4*done:] {
			active.butterfly(rest[:done], rest[done:2*done], rest[2*done:3*done], rest[3*done:4*done])
		}
	}
	if done < n {
		// One stage is left: a, b become a+b and (a+b) - 2b.
		a, b := x[:done], x[done:]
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
