package classify

import "math"

const (
	// adamRate is the paper's learning rate. The next three are PyTorch's defaults.
	adamRate    = 3e-4
	adamBeta1   = 0.9
	adamBeta2   = 0.999
	adamEpsilon = 1e-8
	// gradientFloor keeps the moments of an idle unit from decaying into subnormal
	// numbers, which are slow. It is far too small beside adamEpsilon to move a weight.
	gradientFloor = 1e-15
)

// A parameter is a tensor with the running mean, and mean square, of its gradient.
type parameter struct{ values, mean, square []float32 }

func newParameter(values []float32) parameter {
	return parameter{values, make([]float32, len(values)), make([]float32, len(values))}
}

// An adamStep holds the constants of one step of AdamW, with the bias corrections folded in.
type adamStep struct {
	keep          float32 // the share of each weight that weight decay leaves
	rate, epsilon float32
}

// newAdamStep returns the constants for step t, counted from 1.
func newAdamStep(t int, decay float64) adamStep {
	first, second := 1-math.Pow(adamBeta1, float64(t)), math.Sqrt(1-math.Pow(adamBeta2, float64(t)))
	return adamStep{float32(1 - adamRate*decay), float32(adamRate * second / first), float32(adamEpsilon * second)}
}

// apply updates the len(gradient) values of p that start at offset.
func (s adamStep) apply(p parameter, offset int, gradient []float32) {
	n := len(gradient)
	values, mean, square := p.values[offset:][:n], p.mean[offset:][:n], p.square[offset:][:n]
	for i, g := range gradient {
		g += gradientFloor
		m := adamBeta1*mean[i] + (1-adamBeta1)*g
		v := adamBeta2*square[i] + (1-adamBeta2)*g*g
		mean[i], square[i] = m, v
		values[i] = s.keep*values[i] - s.rate*m/(float32(math.Sqrt(float64(v)))+s.epsilon)
	}
}
