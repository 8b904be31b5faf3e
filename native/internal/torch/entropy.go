//go:build torch

package torch

import (
	"math"
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
)

// crossEntropy evaluates a text of a task with no head, from its hidden states
// (T×C). It returns the gradients of the variables that they came from.
func (e *engine) crossEntropy(task backend.Task, text backend.Text, hidden tensor.Tensor, backbone []tensor.Tensor) (backend.Evaluation, []tensor.Tensor) {
	var next []int64
	for _, token := range slices.Concat(text.Prompt[1:], text.Tokens) {
		next = append(next, int64(token))
	}
	targets, logits := tensor.Upload(next, len(next), 1), hidden.MatMul(e.output.T())
	loss := logits.CrossEntropy(targets.Reshape(-1))
	gradients := loss.Gradients(backbone...)

	logits = logits.Detach()
	own := logits.Pick(targets).Reshape(-1)
	logits.SetPicked(targets, math.Inf(-1))
	best, rivals := logits.Max()
	lo, hi := len(text.Prompt)-1, len(next)-text.Padding
	return newEvaluation(task, tensor.Download[float32](loss)[0],
		tensor.Download[int64](rivals)[lo:hi], tensor.Download[float32](best.Sub(own))[lo:hi]), gradients
}
