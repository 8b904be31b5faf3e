package cpu

import (
	"context"
	"math"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// tokensPerPass is the most tokens in one forward pass of the frozen backbone. That is
// enough for full speed, and all of GPT-2's logits for them take only about 150 MB.
const tokensPerPass = 288

// An objective evaluates a θ on one of a task's texts. The result is valid until the next call.
type objective func(theta []float32, text int) *backend.Evaluation

// Step implements backend.Backend.
func (b *cpuBackend) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	out := make([]backend.Evaluation, len(tasks))
	err := b.eachTask(ctx, tasks, exactMargins, func(i int, evaluate objective) {
		e := evaluate(thetas[i], 0)
		out[i] = backend.Evaluation{
			Loss: e.Loss, Gradient: slices.Clone(e.Gradient), Rivals: slices.Clone(e.Rivals), Margins: slices.Clone(e.Margins),
		}
	})
	return out, err
}

// Fit implements backend.Backend.
func (b *cpuBackend) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	out := make([]backend.Result, len(tasks))
	ampleMargin := exactMargins
	if q, ok := optimiser.(backend.Quantised); ok {
		ampleMargin = q.Margin
	}
	err := b.eachTask(ctx, tasks, ampleMargin, func(i int, evaluate objective) {
		out[i] = tasks[i].Fit(ctx, optimiser, evaluate)
	})
	return out, err
}

// eachTask calls do, in parallel, with each task's objective. headEvaluator explains ampleMargin.
func (b *cpuBackend) eachTask(ctx context.Context, tasks []backend.Task, ampleMargin float32, do func(int, objective)) error {
	size := func(i int) int {
		if tasks[i].Space.Backbone != nil {
			return tokensPerPass // it has weights of its own, so it runs alone
		}
		return tasks[i].Texts[0].Positions()
	}
	return b.run(ctx, len(tasks), tokensPerPass, size, func(w *worker, lo, hi int) {
		if w.heads == nil {
			w.heads = make([]headEvaluator, w.threads)
		}
		w.pass.Threads, w.pass.Train = w.threads, tasks[lo].Space.Backbone != nil
		if w.pass.Train {
			do(lo, w.tunedBackbone(tasks[lo], ampleMargin))
			return
		}
		w.frozenBackbone(tasks[lo:hi], ampleMargin, func(i int, evaluate objective) { do(lo+i, evaluate) })
	})
}

// frozenBackbone runs the backbone once for all tasks. Their steps then touch only the head.
func (w *worker) frozenBackbone(tasks []backend.Task, ampleMargin float32, do func(int, objective)) {
	inputs, ends, rows := make([][]int32, len(tasks)), make([]int, len(tasks)), 0
	for i, t := range tasks {
		inputs[i] = t.Texts[0].Inputs()
		rows += len(inputs[i])
		ends[i] = rows
	}
	out := w.pass.Forward(w.frozen(), inputs)
	// The exact margins of θ = 0, or its loss under a small hinge, need every logit.
	needsAll := func(t backend.Task) bool {
		return ampleMargin == exactMargins || t.Observer != nil || !w.canBound(t.Space) || 2*t.Hinge < w.bound().radius
	}
	logits := w.logitsOf(out.Hidden, slices.ContainsFunc(tasks, needsAll))
	w.threads.Each(len(tasks), func(thread, i int) {
		h, n := &w.heads[thread], len(tasks[i].Texts[0].Tokens)
		h.start(tasks[i], w.model.Width, ampleMargin)
		h.setHiddenStates(out.Normalised.SliceRows(ends[i]-n, n), logits[ends[i]-n:ends[i]])
		do(i, h.evaluate)
	})
}

// logitsOf returns the logits of each row of hidden: all of them, or else on demand.
// The result is valid until the next call.
func (w *worker) logitsOf(hidden kernel.Mat, all bool) []positionLogits {
	w.positions = slices.Grow(w.positions[:0], hidden.Rows)[:hidden.Rows]
	if all {
		w.buildTrees(hidden, kernel.Mat{})
		for i := range w.positions {
			w.positions[i] = positionLogits{tree: w.trees.Row(i)}
		}
		return w.positions
	}
	w.onDemand = slices.Grow(w.onDemand[:0], hidden.Rows)[:hidden.Rows]
	for i := range w.positions {
		w.onDemand[i] = w.bound().at(hidden.Row(i), math.MaxInt)
		w.positions[i] = positionLogits{onDemand: &w.onDemand[i]}
	}
	return w.positions
}
