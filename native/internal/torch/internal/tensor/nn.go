//go:build torch

package tensor

/*
// gotch's Go wrapper of this function leaks a string on every call.
void atg_gelu(void *out, void *self, const char *approximation, int length);

static void gelu(void *out, void *self, int tanh) { atg_gelu(out, self, tanh ? "tanh" : "none", 4); }
*/
import "C"

import (
	"unsafe"

	"github.com/sugarme/gotch/libtch"
)

func (t Tensor) gelu(tanh C.int) Tensor {
	return result(func(out resultPointer) { C.gelu(unsafe.Pointer(out), unsafe.Pointer(t.c), tanh) })
}

// GELU is the exact form.
func (t Tensor) GELU() Tensor { return t.gelu(0) }

// TanhGELU is GPT-2's approximation.
func (t Tensor) TanhGELU() Tensor { return t.gelu(1) }

// ReLU returns max(t, 0).
func (t Tensor) ReLU() Tensor { return result(func(out resultPointer) { libtch.AtgRelu(out, t.c) }) }

// SiLU returns t·σ(t).
func (t Tensor) SiLU() Tensor { return result(func(out resultPointer) { libtch.AtgSilu(out, t.c) }) }

// RMSNormalise divides each row of a matrix by the root of its mean square plus epsilon.
func (t Tensor) RMSNormalise(epsilon float32) Tensor {
	square := t.Mul(t).Sum(1).Mul(Full(1/float64(t.Shape()[1]), 1)).Add(Full(float64(epsilon), 1))
	return t.Mul(result(func(out resultPointer) { libtch.AtgRsqrt(out, square.c) }).Reshape(-1, 1))
}

// Softmax works along each row.
func (t Tensor) Softmax() Tensor {
	return result(func(out resultPointer) { libtch.AtgSoftmax(out, t.c, -1, kindFloat32) })
}

// LogSoftmax works along each row.
func (t Tensor) LogSoftmax() Tensor {
	return result(func(out resultPointer) { libtch.AtgLogSoftmax(out, t.c, -1, kindFloat32) })
}

// LayerNorm normalises each row of a matrix. The gain and the bias may be zero Tensors.
func (t Tensor) LayerNorm(gain, bias Tensor, epsilon float32) Tensor {
	width := int64s(t.Shape()[1:])
	return result(func(out resultPointer) { libtch.AtgLayerNorm(out, t.c, width, 1, gain.c, bias.c, float64(epsilon), 0) })
}

// Variable views t as something that Gradients can differentiate by.
func (t Tensor) Variable() Tensor {
	leaf := t.Detach()
	return result(func(out resultPointer) { libtch.AtgSetRequiresGrad(out, leaf.c, 1) })
}

// Gradients differentiates the sum of t's elements by each variable.
func (t Tensor) Gradients(variables ...Tensor) []Tensor {
	out := make([]libtch.Ctensor, len(variables))
	libtch.AtRunBackward(&handles([]Tensor{t})[0], 1, &handles(variables)[0], len(variables), &out[0], 0, 0)
	gradients := make([]Tensor, len(out))
	for i, c := range out {
		gradients[i] = temporaries.adopt(c)
	}
	return gradients
}
