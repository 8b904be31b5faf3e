package cpu

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// tokensAtOnce share a pass of the frozen trunk: enough for full speed, and few
// enough that GPT-2's logits for them take about 150 MB.
const tokensAtOnce = 288

// An objective evaluates one task. The result is valid until the next call.
type objective func(theta []float32) *backend.Evaluation

// Step implements backend.Backend.
func (b *Backend) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	out := make([]backend.Evaluation, len(tasks))
	err := b.eachTask(ctx, tasks, func(i int, evaluate objective) {
		e := evaluate(thetas[i])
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
		search := optimiser.Start(tasks[i])
		for ; ctx.Err() == nil; out[i].Steps++ {
			if verdict := search.Advance(evaluate(search.Theta())); verdict != backend.Continue {
				if verdict == backend.Accept {
					out[i].Theta = search.Theta()
				}
				return
			}
		}
	})
	return out, err
}

// eachTask calls do, in parallel, with each task's objective.
func (b *Backend) eachTask(ctx context.Context, tasks []backend.Task, do func(int, objective)) error {
	size := func(i int) int {
		if tasks[i].Space.Trunk != nil {
			return tokensAtOnce // it has weights of its own, so it runs alone
		}
		return len(tasks[i].Prompt) + len(tasks[i].Tokens) - 1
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
		inputs[i] = t.Inputs()
		rows += len(inputs[i])
		ends[i] = rows
	}
	out := w.pass.Forward(w.model.Weights, inputs)
	w.plant(out.Hidden)
	w.threads.Each(len(tasks), func(thread, i int) {
		h, n := &w.heads[thread], len(tasks[i].Tokens)
		h.start(tasks[i], w.model.Width)
		h.observe(out.Unit.SliceRows(ends[i]-n, n), w.trees.SliceRows(ends[i]-n, n))
		do(i, h.evaluate)
	})
}

// wholeModel returns the objective of a task that tunes every layer.
func (w *worker) wholeModel(task backend.Task) objective {
	if w.grad == nil {
		w.grad = gpt.NewWeights(w.model.Config)
	}
	h, inputs := &w.heads[0], task.Inputs()
	first, n := len(task.Prompt)-1, len(task.Tokens)
	h.start(task, w.model.Width)
	return func(theta []float32) *backend.Evaluation {
		out := w.pass.Forward(w.weights(task.Space, theta), [][]int32{inputs})
		w.plant(out.Hidden.SliceRows(first, n))
		h.observe(out.Unit.SliceRows(first, n), w.trees)
		e := h.evaluate(theta)

		for _, d := range []*kernel.Mat{&w.dOutput.Hidden, &w.dOutput.Unit} {
			d.Resize(len(inputs), w.model.Width)
			clear(d.Data)
		}
		h.backward(w.dOutput.Hidden.SliceRows(first, n), w.dOutput.Unit.SliceRows(first, n), w.model.Head, theta)
		w.pass.Backward(w.grad, w.dOutput)
		_, dTrunk := task.Space.Split(e.Gradient)
		task.Space.Trunk.Transpose(w.threads, dTrunk, w.grad.Trunk())
		for _, token := range inputs {
			clear(w.grad.Token.Row(int(token))) // Backward adds to these rows
		}
		return e
	}
}
