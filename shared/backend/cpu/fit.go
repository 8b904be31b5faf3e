package cpu

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// tokensPerPass is the most tokens in one forward pass of the frozen backbone. That is
// enough for full speed, and GPT-2's logits for them take only about 150 MB.
const tokensPerPass = 288

// An objective evaluates a θ on one of a task's texts. The result is valid until the next call.
type objective func(theta []float32, text int) *backend.Evaluation

// Step implements backend.Backend.
func (b *cpuBackend) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	out := make([]backend.Evaluation, len(tasks))
	err := b.eachTask(ctx, tasks, func(i int, evaluate objective) {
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
	err := b.eachTask(ctx, tasks, func(i int, evaluate objective) {
		out[i] = tasks[i].Fit(ctx, optimiser, evaluate)
	})
	return out, err
}

// eachTask calls do, in parallel, with each task's objective.
func (b *cpuBackend) eachTask(ctx context.Context, tasks []backend.Task, do func(int, objective)) error {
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
			do(lo, w.tunedBackbone(tasks[lo]))
			return
		}
		w.frozenBackbone(tasks[lo:hi], func(i int, evaluate objective) { do(lo+i, evaluate) })
	})
}

// frozenBackbone runs the backbone once for all tasks. Their steps then touch only the head.
func (w *worker) frozenBackbone(tasks []backend.Task, do func(int, objective)) {
	inputs, ends, rows := make([][]int32, len(tasks)), make([]int, len(tasks)), 0
	for i, t := range tasks {
		inputs[i] = t.Texts[0].Inputs()
		rows += len(inputs[i])
		ends[i] = rows
	}
	out := w.pass.Forward(w.model.Weights, inputs)
	w.buildTrees(out.Hidden, kernel.Mat{})
	w.threads.Each(len(tasks), func(thread, i int) {
		h, n := &w.heads[thread], len(tasks[i].Texts[0].Tokens)
		h.start(tasks[i], w.model.Width)
		h.setHiddenStates(out.Normalised.SliceRows(ends[i]-n, n), w.trees.SliceRows(ends[i]-n, n))
		do(i, h.evaluate)
	})
}
