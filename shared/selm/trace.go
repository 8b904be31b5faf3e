package selm

import (
	"math"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// A Step is one evaluation of a θ.
type Step struct {
	Chunk   int64
	Attempt int
	// Step counts the steps before this one, and Window is the part of a long
	// message that was evaluated.
	Step, Window int
	// Penalty is the regulariser's, times its weight.
	Loss, Penalty float64
	// Margin is the least lead of any token, and Wrong counts those that have none.
	Margin float64
	Wrong  int
	// Norm and GradientNorm are the Euclidean norms of θ and of the loss's gradient.
	Norm, GradientNorm float64
}

// traced is an optimiser that reports its steps.
type traced struct {
	backend.Optimiser
	// start fills in the chunk and attempt of the task with this ID.
	start  func(id int) Step
	report func(Step)
}

func (t traced) Start(task backend.Task) backend.Search {
	return tracedSearch{t.Optimiser.Start(task), t.start(task.ID), t.report}
}

type tracedSearch struct {
	backend.Search
	step   Step
	report func(Step)
}

func (t tracedSearch) Advance(e *backend.Evaluation) backend.Verdict {
	norm := func(x []float32) float64 { return math.Sqrt(float64(kernel.Dot(x, x))) }
	s := t.step
	theta, window := t.Next()
	s.Step, s.Window, s.Norm = t.Steps(), window, norm(theta)
	s.Loss, s.Margin, s.GradientNorm = float64(e.Loss), float64(e.LeastMargin()), norm(e.Gradient)
	for _, margin := range e.Margins {
		if !(margin > 0) {
			s.Wrong++
		}
	}
	verdict := t.Search.Advance(e)
	s.Penalty = e.Penalty
	t.report(s)
	return verdict
}
