//go:build goexperiment.simd && !purego

package kernel

import (
	"math"
	"simd/archsimd"
	"unsafe"
)

// Each iteration of a loop is slow in Go's wasm, so the short kernels are unrolled
// over the four vectors of a block. As in the assembly, the callers have checked the bounds.

type vector = archsimd.Float32x4

const lanes = 4

func splat(x float32) vector { return archsimd.BroadcastFloat32x4(x) }

func lanesAt[T float32 | int32](x []T, i int) *[lanes]T {
	return (*[lanes]T)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x)), 4*i))
}

// A quad is a block seen as vectors.
type quad struct{ a, b, c, d vector }

func quadAt(x []float32, i int) *quad {
	return (*quad)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x)), 4*i))
}

func vectorAt(x []float32, i int) *vector {
	return (*vector)(unsafe.Add(unsafe.Pointer(unsafe.SliceData(x)), 4*i))
}

func total(v vector) float32 { return (v.GetElem(0) + v.GetElem(1)) + (v.GetElem(2) + v.GetElem(3)) }

func axpy128(dst, x []float32, a float32) {
	scale := splat(a)
	for i := 0; i < len(x); i += block {
		d, p := quadAt(dst, i), quadAt(x, i)
		d.a, d.b, d.c, d.d = p.a.MulAdd(scale, d.a), p.b.MulAdd(scale, d.b), p.c.MulAdd(scale, d.c), p.d.MulAdd(scale, d.d)
	}
}

func affine128(dst, x []float32, a, b float32) {
	scale, shift := splat(a), splat(b)
	for i := 0; i < len(x); i += block {
		d, p := quadAt(dst, i), quadAt(x, i)
		d.a, d.b, d.c, d.d = p.a.MulAdd(scale, shift), p.b.MulAdd(scale, shift), p.c.MulAdd(scale, shift), p.d.MulAdd(scale, shift)
	}
}

func mul128(dst, x, y []float32) {
	for i := 0; i < len(x); i += block {
		d, p, q := quadAt(dst, i), quadAt(x, i), quadAt(y, i)
		d.a, d.b, d.c, d.d = p.a.Mul(q.a), p.b.Mul(q.b), p.c.Mul(q.c), p.d.Mul(q.d)
	}
}

func mulAdd128(dst, x, y, z []float32) {
	for i := 0; i < len(x); i += block {
		d, p, q, r := quadAt(dst, i), quadAt(x, i), quadAt(y, i), quadAt(z, i)
		d.a, d.b, d.c, d.d = p.a.MulAdd(q.a, r.a), p.b.MulAdd(q.b, r.b), p.c.MulAdd(q.c, r.c), p.d.MulAdd(q.d, r.d)
	}
}

func pairMax128(dst, x, y []float32) {
	for i := 0; i < len(x); i += block {
		d, p, q := quadAt(dst, i), quadAt(x, i), quadAt(y, i)
		d.a, d.b, d.c, d.d = p.a.Max(q.a), p.b.Max(q.b), p.c.Max(q.c), p.d.Max(q.d)
	}
}

func sum128(x []float32) float32 {
	sum := splat(0)
	for i := 0; i < len(x); i += block {
		p := quadAt(x, i)
		sum = sum.Add(p.a.Add(p.b).Add(p.c.Add(p.d)))
	}
	return total(sum)
}

func dot128(x, y []float32) float32 {
	sum := splat(0)
	for i := 0; i < len(x); i += block {
		p, q := quadAt(x, i), quadAt(y, i)
		sum = sum.Add(p.a.MulAdd(q.a, p.b.Mul(q.b)).Add(p.c.MulAdd(q.c, p.d.Mul(q.d))))
	}
	return total(sum)
}

func max128(x []float32) float32 {
	top := splat(float32(math.Inf(-1)))
	for i := 0; i < len(x); i += block {
		p := quadAt(x, i)
		top = top.Max(p.a.Max(p.b).Max(p.c.Max(p.d)))
	}
	return max(top.GetElem(0), top.GetElem(1), top.GetElem(2), top.GetElem(3))
}

// expSum128 splits an exponent into k·ln 2 + r, sums the series of e^r and multiplies by 2^k.
func expSum128(x []float32, shift float32) float32 {
	const ln2High = 0.693359375 // few enough bits that k·ln2High is exact
	var (
		by, low, high = splat(shift), splat(-60), splat(60)
		// Adding round leaves the nearest integer in the low bits.
		round, log2E, ln2, ln2Low = splat(1<<23 + 1<<22), splat(math.Log2E), splat(ln2High), splat(math.Ln2 - ln2High)
		one, c2, c3, c4, c5, c6   = splat(1), splat(0.5), splat(1.0 / 6), splat(1.0 / 24), splat(1.0 / 120), splat(1.0 / 720)
		sum                       = splat(0)
	)
	for i := 0; i < len(x); i += lanes {
		at := vectorAt(x, i)
		v := at.Sub(by)
		v = high.IfElse(v.Greater(high), low.IfElse(v.Less(low), v)) // Min and Max are slower
		shifted := v.MulAdd(log2E, round)
		k := shifted.Sub(round)
		r := v.Sub(k.Mul(ln2)).Sub(k.Mul(ln2Low))
		// The terms go in pairs, which do not wait for each other.
		square := r.Mul(r)
		series := c6.MulAdd(square, c5.MulAdd(r, c4)).MulAdd(square, c3.MulAdd(r, c2)).MulAdd(square, r).Add(one)
		*at = series.Mul(shifted.ToBits().ShiftAllLeft(23).Add(one.ToBits()).BitsToFloat32())
		sum = sum.Add(*at)
	}
	return total(sum)
}

// gateRun floats go through a SigmoidGate at a time, by way of a buffer on the stack.
const gateRun = 256

// sigmoid128 sets sigma to σ(linear·x + cubic·x³).
func sigmoid128(sigma, x []float32, linear, cubic float32) {
	a, b, one := splat(-linear), splat(-cubic), splat(1)
	inner := func(v vector) vector { return v.Mul(v).MulAdd(b, a).Mul(v) }
	for i := 0; i < len(x); i += block {
		s, p := quadAt(sigma, i), quadAt(x, i)
		s.a, s.b, s.c, s.d = inner(p.a), inner(p.b), inner(p.c), inner(p.d)
	}
	expSum128(sigma[:len(x)], 0)
	for i := 0; i < len(x); i += block {
		s := quadAt(sigma, i)
		s.a, s.b, s.c, s.d = one.Div(one.Add(s.a)), one.Div(one.Add(s.b)), one.Div(one.Add(s.c)), one.Div(one.Add(s.d))
	}
}

func gate128(dst, x []float32, linear, cubic float32) {
	var sigma [gateRun]float32
	for start := 0; start < len(x); start += gateRun {
		run := x[start:min(start+gateRun, len(x))]
		sigmoid128(sigma[:], run, linear, cubic)
		mul128(dst[start:], run, sigma[:])
	}
}

func gateBackward128(grad, x []float32, linear, cubic float32) {
	var sigma [gateRun]float32
	a, b, one := splat(linear), splat(3*cubic), splat(1)
	for start := 0; start < len(x); start += gateRun {
		run := x[start:min(start+gateRun, len(x))]
		sigmoid128(sigma[:], run, linear, cubic)
		for i := 0; i < len(run); i += lanes {
			g, v, s := vectorAt(grad, start+i), *vectorAt(run, i), *vectorAt(sigma[:], i)
			*g = g.Mul(s.Mul(one.Sub(s)).MulAdd(v.Mul(v).MulAdd(b, a).Mul(v), s))
		}
	}
}

func applyFactors128(x []float32, entries []int32) {
	for i := 0; i < len(x); i += lanes {
		v := vectorAt(x, i)
		*v = v.Mul(archsimd.LoadInt32x4Array(lanesAt(entries, i)).ShiftAllRight(indexBits).ConvertToFloat32())
	}
}

// hadamard16x128 is the transform of four within each vector, then between the four vectors.
func hadamard16x128(x []float32) {
	odd := archsimd.LoadFloat32x4Array(&[lanes]float32{1, -1, 1, -1})
	late := archsimd.LoadFloat32x4Array(&[lanes]float32{1, 1, -1, -1})
	within := func(v *[lanes]float32) vector {
		return splat(v[3]).MulAdd(odd, splat(v[2])).MulAdd(late, splat(v[1]).MulAdd(odd, splat(v[0])))
	}
	for i := 0; i < len(x); i += block {
		p, q, r, s := within(lanesAt(x, i)), within(lanesAt(x, i+4)), within(lanesAt(x, i+8)), within(lanesAt(x, i+12))
		a, b, c, d, out := p.Add(q), p.Sub(q), r.Add(s), r.Sub(s), quadAt(x, i)
		out.a, out.b, out.c, out.d = a.Add(c), b.Add(d), a.Sub(c), b.Sub(d)
	}
}

func butterfly128(x, y, z, w []float32) {
	for i := 0; i < len(x); i += lanes {
		p, q, r, s := vectorAt(x, i), vectorAt(y, i), vectorAt(z, i), vectorAt(w, i)
		a, b, c, d := p.Add(*q), p.Sub(*q), r.Add(*s), r.Sub(*s)
		*p, *q, *r, *s = a.Add(c), b.Add(d), a.Sub(c), b.Sub(d)
	}
}

func transpose8Unrolled(dst *float32, ldd int, src *float32, lds, n int) {
	for j := range n {
		to := (*[8]float32)(unsafe.Add(unsafe.Pointer(dst), 4*j*ldd))
		from := func(i int) float32 { return *(*float32)(unsafe.Add(unsafe.Pointer(src), 4*(j+i*lds))) }
		to[0], to[1], to[2], to[3], to[4], to[5], to[6], to[7] = from(0), from(1), from(2), from(3), from(4), from(5), from(6), from(7)
	}
}

func widenBF16x128(x []float32, w []uint16) {
	for i := 0; i < len(x); i += block {
		d, p, q := quadAt(x, i), archsimd.LoadUint16x8(w[i:]), archsimd.LoadUint16x8(w[i+8:])
		d.a, d.b = p.ExtendLo4ToUint32().ShiftAllLeft(16).BitsToFloat32(), p.ExtendHi4ToUint32().ShiftAllLeft(16).BitsToFloat32()
		d.c, d.d = q.ExtendLo4ToUint32().ShiftAllLeft(16).BitsToFloat32(), q.ExtendHi4ToUint32().ShiftAllLeft(16).BitsToFloat32()
	}
}

// widenF16x128 moves a float16's fields to a float32's places, and then multiplies
// by 2¹¹² for the difference between their exponents' biases. Wasm has no float16.
func widenF16x128(x []float32, w []uint16) {
	fields, bias := archsimd.BroadcastUint32x4(1<<31|0x7fff<<13), splat(0x1p112)
	for i := 0; i < len(x); i += 2 * lanes {
		p := archsimd.LoadUint16x8(w[i:]).BitsToInt16()
		*vectorAt(x, i) = p.ExtendLo4ToInt32().ShiftAllLeft(13).ToBits().And(fields).BitsToFloat32().Mul(bias)
		*vectorAt(x, i+lanes) = p.ExtendHi4ToInt32().ShiftAllLeft(13).ToBits().And(fields).BitsToFloat32().Mul(bias)
	}
}
