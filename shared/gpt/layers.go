package gpt

import (
	"math"

	"lmcipher/shared/kernel"
)

// rowCost turns a row's length into the cost of an element-wise pass over it.
const rowCost = 16

// linear is y = x·weight + bias.
type linear struct {
	weight kernel.Mat // in×out
	bias   []float32
}

// forward sets y to the layer's output.
func (l linear) forward(t kernel.Threads, y *kernel.Mat, x kernel.Mat) {
	y.Resize(x.Rows, l.weight.Cols)
	for i := range y.Rows {
		copy(y.Row(i), l.bias)
	}
	t.MatMulAdd(*y, x, l.weight)
}

// backward sets dx and grad from dy.
func (l linear) backward(t kernel.Threads, grad linear, dx *kernel.Mat, x, dy kernel.Mat) {
	dx.Resize(x.Rows, x.Cols)
	t.MatMul(*dx, dy, l.weight.T())
	t.MatMul(grad.weight, x.T(), dy)
	clear(grad.bias)
	for i := range dy.Rows {
		kernel.Axpy(grad.bias, dy.Row(i), 1)
	}
}

// norm is layer normalisation.
type norm struct{ gain, bias []float32 }

// normed is what a norm computes, all with a row for each token.
type normed struct {
	normalised kernel.Mat // the input with mean 0 and variance 1
	out        kernel.Mat // normalised·gain + bias
	inverse    kernel.Mat // one column: what the centred input was multiplied by
}

func (n norm) forward(y *normed, x kernel.Mat, epsilon float32) {
	y.normalised.Resize(x.Rows, x.Cols)
	y.out.Resize(x.Rows, x.Cols)
	y.inverse.Resize(x.Rows, 1)
	width := float32(x.Cols)
	for i := range x.Rows {
		normalised := y.normalised.Row(i)
		kernel.Affine(normalised, x.Row(i), 1, -kernel.Sum(x.Row(i))/width)
		inverse := float32(1 / math.Sqrt(float64(kernel.Dot(normalised, normalised)/width+epsilon)))
		kernel.Affine(normalised, normalised, inverse, 0)
		kernel.MulAdd(y.out.Row(i), normalised, n.gain, n.bias)
		y.inverse.Data[i] = inverse
	}
}

// backward sets grad and adds to dx, from the gradients of y.out and, unless
// dNormalised is empty, of y.normalised. It overwrites dOut.
func (n norm) backward(grad norm, dx kernel.Mat, y *normed, dOut, dNormalised kernel.Mat) {
	clear(grad.gain)
	clear(grad.bias)
	width := float32(dx.Cols)
	for i := range dx.Rows {
		d, normalised, inverse := dOut.Row(i), y.normalised.Row(i), y.inverse.Data[i]
		kernel.MulAdd(grad.gain, d, normalised, grad.gain)
		kernel.Axpy(grad.bias, d, 1)
		kernel.Mul(d, d, n.gain)
		if dNormalised.Rows > 0 {
			kernel.Axpy(d, dNormalised.Row(i), 1)
		}
		along := kernel.Dot(d, normalised) / width
		kernel.Affine(d, d, 1, -kernel.Sum(d)/width)
		kernel.Axpy(d, normalised, -along)
		kernel.Axpy(dx.Row(i), d, inverse)
	}
}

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

// activations is keyed by transformers' names.
var activations = map[string]*activation{
	"gelu_new": tanhGELU, "gelu_fast": tanhGELU, "gelu_pytorch_tanh": tanhGELU,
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

// eachRow calls f on matching rows of dst and x, in parallel.
func eachRow(t kernel.Threads, dst, x kernel.Mat, f func(dst, x []float32)) {
	t.For(x.Rows, rowCost*x.Cols, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			f(dst.Row(i), x.Row(i))
		}
	})
}
