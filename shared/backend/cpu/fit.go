package cpu

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// tokensAtOnce share a pass of the frozen trunk: enough for full speed, and few
// enough that GPT-2's logits for them take about 150 MB.
const tokensAtOnce = 288

// An objective evaluates one of a task's texts. The result is valid until the next call.
type objective func(theta []float32, text int) *backend.Evaluation

// Step implements backend.Backend.
func (b *Backend) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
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
func (b *Backend) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	out := make([]backend.Result, len(tasks))
	err := b.eachTask(ctx, tasks, func(i int, evaluate objective) {
		search := tasks[i].Start(optimiser)
		verdict := backend.Continue
		for verdict == backend.Continue && ctx.Err() == nil {
			verdict = search.Advance(evaluate(search.Next()))
		}
		out[i] = backend.End(search, verdict)
	})
	return out, err
}

// eachTask calls do, in parallel, with each task's objective.
func (b *Backend) eachTask(ctx context.Context, tasks []backend.Task, do func(int, objective)) error {
	size := func(i int) int {
		if tasks[i].Space.Trunk != nil {
			return tokensAtOnce // it has weights of its own, so it runs alone
		}
		return len(tasks[i].Texts[0].Prompt) + len(tasks[i].Texts[0].Tokens) - 1
	}
	return b.run(ctx, len(tasks), tokensAtOnce, size, func(w *worker, lo, hi int) {
		if w.heads == nil {
			w.heads = make([]headProblem, w.threads)
		}
		w.pass.Threads, w.pass.Train = w.threads, tasks[lo].Space.Trunk != nil
		if w.pass.Train {
			do(lo, w.wholeModel(tasks[lo]))
			return
		}
		w.frozenTrunk(tasks[lo:hi], func(i int, evaluate objective) { do(lo+i, evaluate) })
	})
}

// frozenTrunk runs the trunk once for all tasks. Their steps then touch only the head.
func (w *worker) frozenTrunk(tasks []backend.Task, do func(int, objective)) {
	inputs, ends, rows := make([][]int32, len(tasks)), make([]int, len(tasks)), 0
	for i, t := range tasks {
		inputs[i] = t.Texts[0].Inputs()
		rows += len(inputs[i])
		ends[i] = rows
	}
	out := w.pass.Forward(w.model.Weights, inputs)
	w.plant(out.Hidden, kernel.Mat{})
	w.threads.Each(len(tasks), func(thread, i int) {
		h, n := &w.heads[thread], len(tasks[i].Texts[0].Tokens)
		h.start(tasks[i], w.model.Width)
		h.observe(out.Normalised.SliceRows(ends[i]-n, n), w.trees.SliceRows(ends[i]-n, n))
		do(i, h.evaluate)
	})
}
