//go:build torch

package torch

import (
	"math"

	"lmcipher/native/internal/torch/internal/tensor"
)

// crossEntropy returns a function that scores texts that have no head, from the backbone's output.
func (e *engine) crossEntropy(t texts) func(state) score {
	// libtorch's own loss is among its nondeterministic operations, and so is the
	// gradient of Pick. So the right tokens' log-probabilities are taken by a product.
	shares := tensor.Full(0, append(t.counted.Shape(), e.model.Vocab)...)
	shares.SetPicked(t.targets, -1)
	shares.MulBy(t.counted.Div(t.counted.Sum(1).Reshape(-1, 1)).Reshape(t.targets.Shape()...))
	return func(s state) score {
		logits := s.hidden.MatMul(e.output.T())
		losses := logits.LogSoftmax().Mul(shares).Sum(2).Sum(1)

		logits = logits.Detach() // the gradient does not need their values
		own := logits.Pick(t.targets).Sum(2)
		logits.SetPicked(t.targets, math.Inf(-1))
		best, rivals := logits.Max()
		return score{losses, rivals, best.Sub(own)}
	}
}
