package kernel

import (
	"math"
	"unsafe"
)

var plain = set{
	name: "plain", panel: plainPanel, tile: tilePlain, transpose8: transpose8Plain,
	axpy: axpyPlain, affine: affinePlain, mul: mulPlain, mulAdd: mulAddPlain, pairMax: pairMaxPlain,
	sum: sumPlain, dot: dotPlain, max: maxPlain,
	expSum: expSumPlain, gate: gatePlain, gateBackward: gateBackwardPlain,
	hadamard16: hadamard16Plain, butterfly: butterflyPlain, gather: gatherPlain, applyFactors: applyFactorsPlain,
	bfloat16: halfKernels{widen: widenBF16Plain, dot: dotByWidening(widenBF16Plain, dotPlain)},
	float16:  halfKernels{widen: widenF16Plain, dot: dotByWidening(widenF16Plain, dotPlain)},
}

const plainPanel = 8

// strided recovers the slice behind a pointer to rows×cols floats. The matrix
// kernels take pointers because they are called too often to pass slices.
func strided(p *float32, rows, cols, stride int) []float32 {
	return unsafe.Slice(p, (rows-1)*stride+cols)
}

// tilePlain sets c (rows×panel) to a (rows×k) times b (k×panel), or adds that to it.
func tilePlain(rows, k int, a *float32, lda int, b *float32, ldb int, c *float32, ldc int, add bool) {
	as, bs, cs := strided(a, rows, k, lda), strided(b, k, plainPanel, ldb), strided(c, rows, plainPanel, ldc)
	for i := range rows {
		out := (*[plainPanel]float32)(cs[i*ldc:])
		if !add {
			clear(out[:])
		}
		s0, s1, s2, s3, s4, s5, s6, s7 := out[0], out[1], out[2], out[3], out[4], out[5], out[6], out[7]
		for p, x := range as[i*lda:][:k] {
			y := (*[plainPanel]float32)(bs[p*ldb:])
			s0 += x * y[0]
			s1 += x * y[1]
			s2 += x * y[2]
			s3 += x * y[3]
			s4 += x * y[4]
			s5 += x * y[5]
			s6 += x * y[6]
			s7 += x * y[7]
		}
		*out = [plainPanel]float32{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

// transpose8Plain sets dst (n×8) to the transpose of src (8×n).
func transpose8Plain(dst *float32, ldd int, src *float32, lds, n int) {
	to, from := strided(dst, n, 8, ldd), strided(src, 8, n, lds)
	for i := range 8 {
		for j, v := range from[i*lds:][:n] {
			to[j*ldd+i] = v
		}
	}
}

func axpyPlain(dst, x []float32, a float32) {
	for i, v := range x {
		dst[i] += a * v
	}
}

func affinePlain(dst, x []float32, a, b float32) {
	for i, v := range x {
		dst[i] = a*v + b
	}
}

func mulPlain(dst, x, y []float32) {
	for i, v := range x {
		dst[i] = v * y[i]
	}
}

func mulAddPlain(dst, x, y, z []float32) {
	for i, v := range x {
		dst[i] = v*y[i] + z[i]
	}
}

func pairMaxPlain(dst, x, y []float32) {
	for i, v := range x {
		dst[i] = max(v, y[i])
	}
}

func sumPlain(x []float32) (sum float32) {
	for _, v := range x {
		sum += v
	}
	return sum
}

func dotPlain(x, y []float32) (sum float32) {
	for i, v := range x {
		sum += v * y[i]
	}
	return sum
}

func maxPlain(x []float32) float32 {
	top := float32(math.Inf(-1))
	for _, v := range x {
		top = max(top, v)
	}
	return top
}

func exp(x float32) float32 { return float32(math.Exp(float64(min(max(x, -60), 60)))) }

func expSumPlain(x []float32, shift float32) float32 {
	var sum float64
	for i, v := range x {
		x[i] = exp(v - shift)
		sum += float64(x[i])
	}
	return float32(sum)
}

func sigmoid(x, a, b float32) float32 { return 1 / (1 + exp(-x*(a+b*x*x))) }

func gatePlain(dst, x []float32, a, b float32) {
	for i, v := range x {
		dst[i] = v * sigmoid(v, a, b)
	}
}

func gateBackwardPlain(grad, x []float32, a, b float32) {
	for i, v := range x {
		sigma := sigmoid(v, a, b)
		grad[i] *= sigma + sigma*(1-sigma)*v*(a+3*b*v*v)
	}
}
