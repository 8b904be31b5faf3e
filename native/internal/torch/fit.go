//go:build torch

package torch

import (
	"context"
	"errors"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
)

// An objective evaluates the listed tasks of a batch, each at a θ and on one of its texts.
type objective func(listed []int, thetas [][]float32, texts []int) []backend.Evaluation

// Step implements backend.Backend.
func (e *engine) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	var out []backend.Evaluation
	err := e.eachBatch(ctx, tasks, func(lo, hi int, evaluate objective) error {
		all := make([]int, hi-lo)
		for i := range all {
			all[i] = i
		}
		out = append(out, evaluate(all, thetas[lo:hi], make([]int, len(all)))...)
		return nil
	})
	return out, err
}

// Fit implements backend.Backend.
func (e *engine) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	var out []backend.Result
	err := e.eachBatch(ctx, tasks, func(lo, hi int, evaluate objective) error {
		results, err := backend.FitOnHost(tasks[lo:hi], optimiser, func(running []int, thetas [][]float32, texts []int) ([]backend.Evaluation, error) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			defer tensor.Release(tensor.Mark())
			return evaluate(running, thetas, texts), nil
		})
		out = append(out, results...)
		return err
	})
	return out, err
}

// eachBatch calls do, in order, with each batch of tasks and its objective.
func (e *engine) eachBatch(ctx context.Context, tasks []backend.Task, do func(lo, hi int, evaluate objective) error) error {
	extents := make([]extent, len(tasks))
	for i, t := range tasks {
		if t.Space.Backbone == nil && t.Space.Head.Dim() == 0 {
			return errors.New("a task has neither a head nor a backbone to tune")
		}
		extents[i] = extentOf(t.Space, t.Texts[0].Positions())
	}
	return backend.EachBatch(extents, e.join(e.fitFloats), func(lo, hi int, x extent) error {
		return e.run(ctx, func() error {
			if x.alone {
				return do(lo, hi, e.tunedBackbone(tasks[lo], x))
			}
			return do(lo, hi, e.frozenBackbone(tasks[lo:hi], x))
		})
	})
}

// frozenForward runs the untuned model on each task's first text.
func (e *engine) frozenForward(tasks []backend.Task, x extent) state {
	// Padding comes last, where no other position attends to it.
	inputs := make([]int32, len(tasks)*x.positions)
	for i, t := range tasks {
		copy(inputs[i*x.positions:], t.Texts[0].Inputs())
	}
	return e.forward(e.base, e.base[tokenTable].Rows(tensor.Upload(inputs)), len(tasks), nil)
}

// frozenBackbone runs the backbone once for all tasks. Their steps then touch only the head.
func (e *engine) frozenBackbone(tasks []backend.Task, x extent) objective {
	b, setHiddenStates := e.newHingeBatch(tasks, x)
	setHiddenStates(e.frozenForward(tasks, x))
	return func(listed []int, thetas [][]float32, _ []int) []backend.Evaluation {
		evaluations, _ := e.hinge(b.subset(listed), thetas)
		return evaluations
	}
}

// tunedBackbone returns the objective of a task that tunes the backbone.
func (e *engine) tunedBackbone(task backend.Task, x extent) objective {
	loss := func(_ []float32, text backend.Text, s state, backbone []tensor.Tensor) (backend.Evaluation, []tensor.Tensor) {
		return e.crossEntropy(task, text, s.hidden, backbone)
	}
	if task.Space.Head.Dim() > 0 {
		b, setHiddenStates := e.newHingeBatch([]backend.Task{task}, x)
		loss = func(theta []float32, _ backend.Text, s state, backbone []tensor.Tensor) (backend.Evaluation, []tensor.Tensor) {
			setHiddenStates(s)
			evaluations, gradients := e.hinge(b, [][]float32{theta}, backbone...)
			return evaluations[0], gradients
		}
	}
	return func(_ []int, thetas [][]float32, texts []int) []backend.Evaluation {
		text := task.Texts[texts[0]]
		p := e.projection(task.Space, text.Inputs())
		_, theta := task.Space.Split(thetas[0])
		var backbone []tensor.Tensor
		for _, t := range p.project(tensor.Upload(theta)) {
			backbone = append(backbone, t.Variable())
		}
		evaluation, gradients := loss(thetas[0], text, e.forward(backbone, backbone[tokenTable], 1, nil), backbone)
		_, dTheta := task.Space.Split(evaluation.Gradient)
		copy(dTheta, tensor.Download[float32](p.transpose(gradients)))
		return []backend.Evaluation{evaluation}
	}
}

// newEvaluation takes each token's rival and that rival's lead, and leaves the gradient zero.
func newEvaluation(task backend.Task, loss float32, rivals []int64, leads []float32) backend.Evaluation {
	e := backend.Evaluation{
		Loss: loss, Gradient: make([]float32, task.Space.Dim), Rivals: make([]int32, len(rivals)), Margins: make([]float32, len(leads)),
	}
	for t, rival := range rivals {
		e.Rivals[t], e.Margins[t] = int32(rival), -leads[t]
	}
	return e
}
