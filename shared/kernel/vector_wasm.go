//go:build goexperiment.simd && !purego

package kernel

import (
	"simd/archsimd"
	"unsafe"
)

// These kernels take too small a share of the time to need assembly. As there, the
// callers have checked the bounds.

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
