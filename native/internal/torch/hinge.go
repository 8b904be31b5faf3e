//go:build torch

package torch

import (
	"math"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// A hingeBatch is tasks that have heads, with the backbone's output for their texts.
type hingeBatch struct {
	tasks []backend.Task
	heads []headSpan
	size  extent

	tokens   tensor.Tensor // B×T×1: what each position should predict
	counted  tensor.Tensor // B×T: 1 at a task's tokens, and 0 in its prompt and padding
	hinges   tensor.Tensor // B×1×1
	hidden   tensor.Tensor // B×T×C
	features tensor.Tensor // B×T×F
	// others is the model's own logits, B×T×V, with -∞ for the right token. It serves
	// only to choose rivals, so no gradient passes through it.
	others tensor.Tensor
}

// newHingeBatch returns the batch, and a function that gives it the backbone's output.
func (e *engine) newHingeBatch(tasks []backend.Task, x extent) (*hingeBatch, func(state)) {
	b, n := &hingeBatch{tasks: tasks, size: x}, len(tasks)
	tokens, counted, hinges := make([]int64, n*x.positions), make([]float32, n*x.positions), make([]float32, n)
	for i, task := range tasks {
		text := task.Texts[0]
		span := headSpan{task.Space.Head, len(text.Prompt) - 1, len(text.Tokens)}
		b.heads, hinges[i] = append(b.heads, span), task.Hinge
		for t, token := range text.Tokens {
			at := i*x.positions + span.first + t
			tokens[at], counted[at] = int64(token), 1
		}
	}
	b.tokens, b.counted, b.hinges = tensor.Upload(tokens, n, x.positions, 1), tensor.Upload(counted, n, x.positions), tensor.Upload(hinges, n, 1, 1)
	downs, offsets := e.uploadHeads(b.heads, x)
	return b, func(s state) {
		b.hidden = s.hidden.Reshape(n, x.positions, -1)
		b.features = offsets.AddProducts(1, s.normalised.Reshape(n, x.positions, -1), downs.T())
		b.others = b.hidden.Detach().MatMul(e.output.T())
		b.others.SetPicked(b.tokens, math.Inf(-1))
	}
}

// subset returns a batch of the listed tasks, which are in order.
func (b *hingeBatch) subset(listed []int) *hingeBatch {
	if len(listed) == len(b.tasks) {
		return b
	}
	s := *b
	s.tasks, s.heads = nil, nil
	indices := make([]int64, len(listed))
	for j, i := range listed {
		s.tasks, s.heads, indices[j] = append(s.tasks, b.tasks[i]), append(s.heads, b.heads[i]), int64(i)
	}
	rows := tensor.Upload(indices)
	for _, t := range []*tensor.Tensor{&s.tokens, &s.counted, &s.hinges, &s.hidden, &s.features, &s.others} {
		*t = t.Rows(rows)
	}
	return &s
}

// hinge evaluates the batch, with the heads' part of each gradient. It also
// returns the gradients of the variables that the backbone's output came from.
func (e *engine) hinge(b *hingeBatch, thetas [][]float32, backbone ...tensor.Tensor) ([]backend.Evaluation, []tensor.Tensor) {
	rows := len(b.tasks) * b.size.positions
	matrices := e.uploadMatrices(b.heads, thetas, b.size.features).Variable()
	bitLogits := b.features.MatMul(matrices.T()).Reshape(rows, -1)
	tokens, hidden := b.tokens.Reshape(rows), b.hidden.Reshape(rows, -1)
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
	against := tensor.Full(1, 1).Sub(targetBits).Sub(targetBits).Reshape(len(b.tasks), b.size.positions, -1).Mul(b.hinges)
	_, violations := rival(bitLogits.Add(against.Reshape(rows, -1)))
	losses := violations.ReLU().Reshape(len(b.tasks), -1).Mul(b.counted).Sum(1)
	gradients := losses.Gradients(append([]tensor.Tensor{matrices}, backbone...)...)

	allLosses, allRivals, allLeads := tensor.Download[float32](losses), tensor.Download[int64](rivals), tensor.Download[float32](leads)
	dMatrices := kernel.View(tensor.Download[float32](gradients[0]), len(b.tasks)*e.rank(), b.size.features)
	evaluations := make([]backend.Evaluation, len(b.tasks))
	for i, h := range b.heads {
		first := i*b.size.positions + h.first
		evaluations[i] = newEvaluation(b.tasks[i], allLosses[i], allRivals[first:][:h.n], allLeads[first:][:h.n])
		copyRows(h.Matrix(evaluations[i].Gradient), dMatrices.SliceRows(i*e.rank(), h.Rank))
	}
	return evaluations, gradients[1:]
}
