package cpu

import (
	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// one runs the products of a single chunk's head, which are small.
const one = kernel.Threads(1)

// A headProblem evaluates a task's head on given hidden states. T counts the
// task's tokens, R and F are the head's rank and features, and C is the width.
type headProblem struct {
	task            backend.Task
	reader, offsets kernel.Mat // F×C, T×F
	// Keeping the features both ways round spares a transpose in every step.
	features, featuresT kernel.Mat // T×F, F×T
	trees               kernel.Mat // a tree for each token
	votes, dVotes       kernel.Mat // R×T
	// threats has, for each token, the rival that sets its loss, or the token itself.
	threats    []int32
	adapter    kernel.Mat // R×C
	evaluation backend.Evaluation
}

func (h *headProblem) start(task backend.Task, width int) {
	head, n := task.Space.Head, len(task.Texts[0].Tokens)
	h.task = task
	head.Reader(&h.reader, width)
	head.Offsets(&h.offsets, n)
	h.votes.Resize(head.Rank, n)
	h.dVotes.Resize(head.Rank, n)
	h.threats = make([]int32, n)
	h.evaluation = backend.Evaluation{
		Gradient: make([]float32, task.Space.Dim), Rivals: make([]int32, n), Margins: make([]float32, n),
	}
}

// observe takes the tokens' unit hidden states (T×C) and trees.
func (h *headProblem) observe(unit, trees kernel.Mat) {
	h.trees = trees
	h.features.Set(h.offsets)
	one.MatMulAdd(h.features, unit, h.reader.T())
	h.featuresT.Set(h.features.T())
}

// evaluate fills in the head's part of the gradient.
func (h *headProblem) evaluate(theta []float32, _ int) *backend.Evaluation {
	head, e := h.task.Space.Head, &h.evaluation
	one.MatMul(h.votes, head.Matrix(theta), h.featuresT)
	e.Loss = 0
	s := search{rank: head.Rank}
	for t, token := range h.task.Texts[0].Tokens {
		for j := range head.Rank {
			s.votes[j] = h.votes.Data[j*h.votes.Stride+t]
		}
		s.tree = h.trees.Row(t)
		e.Rivals[t], e.Margins[t] = s.rival(token, 0)
		threat, lead := s.rival(token, h.task.Hinge)
		if lead >= 0 {
			threat, lead = token, 0
		}
		e.Loss -= lead
		h.threats[t] = threat
		for j := range head.Rank {
			h.dVotes.Data[j*h.dVotes.Stride+t] = float32(threat>>j&1 - token>>j&1)
		}
	}
	one.MatMul(head.Matrix(e.Gradient), h.dVotes, h.features)
	return e
}

// backward adds the last evaluation's gradient to dHidden and dUnit (T×C).
func (h *headProblem) backward(dHidden, dUnit, outputLayer kernel.Mat, theta []float32) {
	for t, token := range h.task.Texts[0].Tokens {
		if threat := h.threats[t]; threat != token {
			kernel.Axpy(dHidden.Row(t), outputLayer.Row(int(threat)), 1)
			kernel.Axpy(dHidden.Row(t), outputLayer.Row(int(token)), -1)
		}
	}
	h.adapter.Resize(h.votes.Rows, dUnit.Cols)
	one.MatMul(h.adapter, h.task.Space.Head.Matrix(theta), h.reader)
	one.MatMulAdd(dUnit, h.dVotes.T(), h.adapter)
}
