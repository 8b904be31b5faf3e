//go:build torch

package torch

import (
	"math"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
)

// A hingeBatch is texts that have heads, with the backbone's output for them.
type hingeBatch struct {
	texts
	hinges   tensor.Tensor // B×1×1
	hidden   tensor.Tensor // B×T×C
	features tensor.Tensor // B×T×F
	// others is the model's own logits, B×T×V, with -∞ for the right token. It serves
	// only to choose rivals, so no gradient passes through it.
	others tensor.Tensor
}

// hingeBatches returns a function that makes the tasks' batch from the backbone's output.
func (e *engine) hingeBatches(tasks []backend.Task, t texts, x extent) func(state) hingeBatch {
	firsts, hinges := make([]int, len(tasks)), make([]float32, len(tasks))
	for i, task := range tasks {
		firsts[i], hinges[i] = len(task.Texts[0].Prompt)-1, task.Hinge
	}
	h, b := e.newHeads(spacesOf(tasks), firsts, x), hingeBatch{texts: t, hinges: tensor.Upload(hinges, len(tasks), 1, 1)}
	return func(s state) hingeBatch {
		b.hidden, b.features = s.hidden, h.offsets.AddProducts(1, s.normalised, h.downs.T())
		b.others = s.hidden.Detach().MatMul(e.output.T())
		b.others.SetPicked(t.targets, math.Inf(-1))
		return b
	}
}

// subset returns a batch of the listed chunks, which are in order.
func (b hingeBatch) subset(listed []int) hingeBatch {
	if len(listed) == b.hinges.Shape()[0] {
		return b
	}
	indices := make([]int32, len(listed))
	for j, i := range listed {
		indices[j] = int32(i)
	}
	rows := tensor.Upload(indices)
	for _, t := range []*tensor.Tensor{&b.inputs, &b.targets, &b.counted, &b.hinges, &b.hidden, &b.features, &b.others} {
		*t = t.Rows(rows)
	}
	return b
}

// hinge scores the batch under its heads' Θ, B×R×F.
func (e *engine) hinge(b hingeBatch, matrices tensor.Tensor) score {
	tokens := b.targets.Reshape(-1)
	chunks, rows := b.hinges.Shape()[0], tokens.Shape()[0]
	bitLogits, hidden := b.features.MatMul(matrices.T()).Reshape(rows, -1), b.hidden.Reshape(rows, -1)
	targetBits, targetOutput := e.bits.Rows(tokens), e.output.Rows(tokens)

	// rival returns the best other token under some bit logits, and its lead over the right
	// one. The lead is computed again from differences, so that the large bit logits which
	// the two tokens share cancel exactly.
	rival := func(bitLogits tensor.Tensor) (best, lead tensor.Tensor) {
		best = tensor.KeepResult(func() tensor.Tensor {
			_, columns := b.others.Reshape(rows, -1).AddProduct(bitLogits.Detach(), e.bits.T()).Max()
			return columns
		})
		return best, e.output.Rows(best).Sub(targetOutput).Mul(hidden).Sum(1).Add(e.bits.Rows(best).Sub(targetBits).Mul(bitLogits).Sum(1))
	}
	rivals, leads := rival(bitLogits)
	// Moving each bit logit by the hinge, away from the right token's bit, gives every other
	// token a bonus of the hinge for each bit in which it differs.
	against := targetBits.Times(-2).Plus(1).Reshape(chunks, -1, e.rank()).Mul(b.hinges)
	_, violations := rival(bitLogits.Add(against.Reshape(rows, -1)))
	return score{violations.ReLU().Reshape(chunks, -1).Mul(b.counted).Sum(1), rivals.Reshape(chunks, -1), leads.Reshape(chunks, -1)}
}
