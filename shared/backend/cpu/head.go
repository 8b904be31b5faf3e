package cpu

import (
	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// oneThread runs the matrix products of a single chunk's head, which are too small to split.
const oneThread = kernel.Threads(1)

// A headEvaluator evaluates a task's head on given hidden states. T counts the
// task's tokens, R and F are the head's rank and features, and C is the width.
type headEvaluator struct {
	task          backend.Task
	down, offsets kernel.Mat // F×C, T×F
	// Keeping the features and their transpose saves a transposition in every step.
	features, featuresT   kernel.Mat // T×F, F×T
	trees                 kernel.Mat // a max-tree for each token
	bitLogits, dBitLogits kernel.Mat // R×T
	// violators has, for each token, the other token that most violates the hinge and so
	// sets its loss, or the token itself if none does.
	violators  []int32
	adapter    kernel.Mat // R×C
	evaluation backend.Evaluation
}

func (h *headEvaluator) start(task backend.Task, width int) {
	head, n := task.Space.Head, len(task.Texts[0].Tokens)
	h.task = task
	head.DownProjection(&h.down, width)
	head.Offsets(&h.offsets, n)
	h.bitLogits.Resize(head.Rank, n)
	h.dBitLogits.Resize(head.Rank, n)
	h.violators = make([]int32, n)
	h.evaluation = backend.Evaluation{
		Gradient: make([]float32, task.Space.Dim), Rivals: make([]int32, n), Margins: make([]float32, n),
	}
}

// setHiddenStates takes the tokens' normalised hidden states (T×C), and the max-trees of their logits.
func (h *headEvaluator) setHiddenStates(normalised, trees kernel.Mat) {
	h.trees = trees
	h.features.Set(h.offsets)
	oneThread.MatMulAdd(h.features, normalised, h.down.T())
	h.featuresT.Set(h.features.T())
}

// evaluate is the task's objective, but computes only the head's part of the gradient.
func (h *headEvaluator) evaluate(theta []float32, _ int) *backend.Evaluation {
	head, e := h.task.Space.Head, &h.evaluation
	oneThread.MatMul(h.bitLogits, head.Matrix(theta), h.featuresT)
	e.Loss = 0
	s := treeSearch{rank: head.Rank}
	for t, token := range h.task.Texts[0].Tokens {
		for j := range head.Rank {
			s.bitLogits[j] = h.bitLogits.Data[j*h.bitLogits.Stride+t]
		}
		s.tree = h.trees.Row(t)
		e.Rivals[t], e.Margins[t] = s.rival(token, 0)
		violator, lead := s.rival(token, h.task.Hinge)
		if lead >= 0 {
			violator, lead = token, 0
		}
		e.Loss -= lead
		h.violators[t] = violator
		for j := range head.Rank {
			h.dBitLogits.Data[j*h.dBitLogits.Stride+t] = float32(violator>>j&1 - token>>j&1)
		}
	}
	oneThread.MatMul(head.Matrix(e.Gradient), h.dBitLogits, h.features)
	return e
}

// backward adds the last evaluation's gradient to dHidden and dNormalised (T×C).
func (h *headEvaluator) backward(dHidden, dNormalised, outputLayer kernel.Mat, theta []float32) {
	row := make([]float32, outputLayer.Cols)
	for t, token := range h.task.Texts[0].Tokens {
		if violator := h.violators[t]; violator != token {
			outputLayer.ReadRow(row, int(violator))
			kernel.Axpy(dHidden.Row(t), row, 1)
			outputLayer.ReadRow(row, int(token))
			kernel.Axpy(dHidden.Row(t), row, -1)
		}
	}
	h.adapter.Resize(h.bitLogits.Rows, dNormalised.Cols)
	oneThread.MatMul(h.adapter, h.task.Space.Head.Matrix(theta), h.down)
	oneThread.MatMulAdd(dNormalised, h.dBitLogits.T(), h.adapter)
}
