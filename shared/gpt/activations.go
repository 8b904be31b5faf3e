package gpt

import (
	"math"

	"lmcipher/shared/kernel"
)

// An activation is the feed-forward layer's non-linearity.
type activation struct {
	// code stands for the function in a model's ID.
	code     int
	forward  func(dst, x []float32)
	backward func(grad, x []float32)
}

var tanhGELU = &activation{0, geluGate.Forward, geluGate.Backward}

// geluGate is GPT-2's tanh approximation of GELU, rewritten with the logistic function.
var geluGate = kernel.SigmoidGate{Linear: 2 * math.Sqrt2 / math.SqrtPi, Cubic: 2 * math.Sqrt2 / math.SqrtPi * 0.044715}

var silu = &activation{3, kernel.SigmoidGate{Linear: 1}.Forward, kernel.SigmoidGate{Linear: 1}.Backward}

// activations is keyed by transformers' names.
var activations = map[string]*activation{
	"gelu_new": tanhGELU, "gelu_fast": tanhGELU, "gelu_pytorch_tanh": tanhGELU,
	"silu": silu, "swish": silu,
	"gelu": scalarActivation(1,
		func(x float64) float64 { return x * normalCDF(x) },
		func(x float64) float64 { return normalCDF(x) + x*math.Exp(-x*x/2)/(math.Sqrt2*math.SqrtPi) }),
	"relu": scalarActivation(2,
		func(x float64) float64 { return max(x, 0) },
		func(x float64) float64 { return math.Ceil(min(max(x, 0), 1)) }),
}

func normalCDF(x float64) float64 { return (1 + math.Erf(x/math.Sqrt2)) / 2 }

func scalarActivation(code int, f, slope func(float64) float64) *activation {
	return &activation{
		code: code,
		forward: func(dst, x []float32) {
			for i, v := range x {
				dst[i] = float32(f(float64(v)))
			}
		},
		backward: func(grad, x []float32) {
			for i, v := range x {
				grad[i] *= float32(slope(float64(v)))
			}
		},
	}
}
