//go:build torch

package torch

import (
	"context"
	"errors"
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// An objective evaluates some tasks, each at a θ.
type objective func(thetas [][]float32) []backend.Evaluation

// A preparer makes the objective of the listed tasks of a batch, each on one of its texts.
type preparer func(listed, texts []int) objective

// Step implements backend.Backend.
func (e *engine) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	var out []backend.Evaluation
	err := e.eachBatch(ctx, tasks, func(lo, hi int, prepare preparer) error {
		all := make([]int, hi-lo)
		for i := range all {
			all[i] = i
		}
		out = append(out, prepare(all, make([]int, len(all)))(thetas[lo:hi])...)
		return nil
	})
	return out, err
}

// Fit implements backend.Backend.
func (e *engine) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	var out []backend.Result
	err := e.eachBatch(ctx, tasks, func(lo, hi int, prepare preparer) error {
		// An objective serves until a task ends or moves to another text.
		var evaluate objective
		var preparedFor []int
		unprepared := tensor.Mark()
		results, err := backend.FitOnHost(tasks[lo:hi], optimiser, func(running []int, thetas [][]float32, texts []int) ([]backend.Evaluation, error) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			if wanted := slices.Concat(running, texts); !slices.Equal(wanted, preparedFor) {
				tensor.Release(unprepared)
				evaluate, preparedFor = prepare(running, texts), wanted
			}
			defer tensor.Release(tensor.Mark())
			return evaluate(thetas), nil
		})
		out = append(out, results...)
		return err
	})
	return out, err
}

// eachBatch calls do, in order, with each batch of tasks.
func (e *engine) eachBatch(ctx context.Context, tasks []backend.Task, do func(lo, hi int, prepare preparer) error) error {
	extents := make([]extent, len(tasks))
	for i, t := range tasks {
		for _, text := range t.Texts {
			extents[i] = extentOf(t.Space, max(extents[i].positions, text.Positions()))
		}
		if e.paddedDim(extents[i]) == 0 {
			return errors.New("a task has neither a head nor a backbone to tune")
		}
	}
	return backend.EachBatch(extents, e.join(e.fitFloats), func(lo, hi int, x extent) error {
		return e.run(ctx, func() error {
			if x.dim == 0 {
				return do(lo, hi, e.frozenBackbone(tasks[lo:hi], x))
			}
			return do(lo, hi, func(listed, texts []int) objective { return e.tunedBackbone(chosen(tasks[lo:hi], listed, texts)) })
		})
	})
}

// chosen returns the listed tasks, each with only the text that is named for it.
func chosen(tasks []backend.Task, listed, texts []int) []backend.Task {
	some := make([]backend.Task, len(listed))
	for j, i := range listed {
		some[j] = tasks[i]
		some[j].Texts = tasks[i].Texts[texts[j]:][:1]
	}
	return some
}

func spacesOf(tasks []backend.Task) []subspace.Space {
	spaces := make([]subspace.Space, len(tasks))
	for i, t := range tasks {
		spaces[i] = t.Space
	}
	return spaces
}

// frozenBackbone runs the backbone once for all tasks. Their steps then touch only the head.
func (e *engine) frozenBackbone(tasks []backend.Task, x extent) preparer {
	t := uploadTexts(tasks, x)
	all := e.hingeBatches(tasks, t, x)(e.forward(e.untuned().on(t.inputs), nil))
	return func(listed, texts []int) objective {
		some, b := chosen(tasks, listed, texts), all.subset(listed)
		spaces := spacesOf(some)
		return func(thetas [][]float32) []backend.Evaluation {
			matrices, _ := e.uploadThetas(spaces, thetas, x)
			matrices = matrices.Variable()
			s := e.hinge(b, matrices)
			return e.downloadEvaluations(some, x, s, s.losses.Gradients(matrices)...)
		}
	}
}

// tunedBackbone returns the objective of tasks that tune the backbone, on their first texts.
func (e *engine) tunedBackbone(tasks []backend.Task) objective {
	var x extent
	for _, task := range tasks {
		x = x.with(extentOf(task.Space, task.Texts[0].Positions()))
	}
	spaces, t := spacesOf(tasks), uploadTexts(tasks, x)
	p := e.projection(spaces, x)
	transpose := p.transposer(t.inputs)
	forward := func(thetas tensor.Tensor) (variables []tensor.Tensor, out state) {
		for _, w := range p.project(thetas).on(t.inputs) {
			variables = append(variables, w.Variable())
		}
		return variables, e.forward(variables, nil)
	}

	if x.features == 0 {
		crossEntropy := e.crossEntropy(t)
		return func(thetas [][]float32) []backend.Evaluation {
			_, backbones := e.uploadThetas(spaces, thetas, x)
			variables, out := forward(backbones)
			s := crossEntropy(out)
			return e.downloadEvaluations(tasks, x, s, transpose(s.losses.Gradients(variables...)))
		}
	}
	batchOf := e.hingeBatches(tasks, t, x)
	return func(thetas [][]float32) []backend.Evaluation {
		matrices, backbones := e.uploadThetas(spaces, thetas, x)
		matrices = matrices.Variable()
		variables, out := forward(backbones)
		s := e.hinge(batchOf(out), matrices)
		gradients := s.losses.Gradients(append(variables, matrices)...)
		return e.downloadEvaluations(tasks, x, s, gradients[len(variables)], transpose(gradients[:len(variables)]))
	}
}
