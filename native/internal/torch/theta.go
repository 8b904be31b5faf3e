//go:build torch

package torch

import (
	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// A step copies once in each direction, since a copy makes the host wait for a GPU.
// On the device θ and its gradient are padded: R×F for the head, and then D for the backbone.

func (e *engine) paddedDim(x extent) int { return e.rank()*x.features + x.dim }

// matchingRuns calls f with each run of θ, or of its gradient, and the same run of the padded form.
func (e *engine) matchingRuns(space subspace.Space, x extent, theta, padded []float32, f func(run, padded []float32)) {
	if head := space.Head; head.Dim() > 0 {
		for j := range head.Rank {
			f(head.Matrix(theta).Row(j), padded[j*x.features:])
		}
	}
	if x.dim > 0 {
		_, backbone := space.Split(theta)
		f(backbone, padded[e.rank()*x.features:])
	}
}

// uploadThetas returns the heads' Θ (B×R×F) and the backbones' coordinates (B×D). One may be empty.
func (e *engine) uploadThetas(spaces []subspace.Space, thetas [][]float32, x extent) (matrices, backbones tensor.Tensor) {
	padded := kernel.NewMat(len(spaces), e.paddedDim(x))
	for i, space := range spaces {
		e.matchingRuns(space, x, thetas[i], padded.Row(i), func(run, padded []float32) { copy(padded, run) })
	}
	all, headDim := tensor.Upload(padded.Data, padded.Rows, padded.Cols), e.rank()*x.features
	return all.Narrow(1, 0, headDim).Reshape(len(spaces), e.rank(), x.features), all.Narrow(1, headDim, x.dim)
}

// A score is how well a batch's texts are predicted.
type score struct {
	losses tensor.Tensor // B
	// rivals has the best other token at each position, and leads its lead over the right one.
	rivals, leads tensor.Tensor // B×T
}

// downloadEvaluations takes the gradients of those of uploadThetas' results that are not empty.
func (e *engine) downloadEvaluations(tasks []backend.Task, x extent, s score, gradients ...tensor.Tensor) []backend.Evaluation {
	// A float holds any token's id exactly.
	parts := append([]tensor.Tensor{s.losses, tensor.As[float32](s.rivals), s.leads}, gradients...)
	for i, part := range parts {
		parts[i] = part.Detach().Reshape(len(tasks), -1)
	}
	all := kernel.View(tensor.Download[float32](tensor.Concat(1, parts...)), len(tasks), 1+2*x.positions+e.paddedDim(x))

	evaluations := make([]backend.Evaluation, len(tasks))
	for i, task := range tasks {
		row, text := all.Row(i), task.Texts[0]
		rivals, leads, gradient := row[1:], row[1+x.positions:], row[1+2*x.positions:]
		first, n := len(text.Prompt)-1, len(text.Tokens)-text.Padding
		v := backend.Evaluation{Loss: row[0], Gradient: make([]float32, task.Space.Dim), Rivals: make([]int32, n), Margins: make([]float32, n)}
		for t := range n {
			v.Rivals[t], v.Margins[t] = int32(rivals[first+t]), -leads[first+t]
		}
		e.matchingRuns(task.Space, x, v.Gradient, gradient, func(run, padded []float32) { copy(run, padded) })
		evaluations[i] = v
	}
	return evaluations
}
