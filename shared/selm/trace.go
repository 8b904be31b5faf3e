package selm

import (
	"math"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// A Step is one evaluation of a θ, as Options.Trace is told of it.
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

	// Theta is the point that was evaluated. It is valid only until Trace returns.
	Theta []float32
	// Accepted is set if Theta is the one that is stored.
	Accepted bool
	// Task holds the chunk's projection and tokens.
	Task *backend.Task
}

func newStep(chunk int64, attempt int, task *backend.Task, o backend.Observation) Step {
	norm := func(x []float32) float64 { return math.Sqrt(float64(kernel.Dot(x, x))) }
	s := Step{
		Chunk: chunk, Attempt: attempt, Step: o.Step, Window: o.Text,
		Loss: float64(o.Loss), Penalty: o.Penalty, Margin: float64(o.LeastMargin()),
		Norm: norm(o.Theta), GradientNorm: norm(o.Gradient),
		Theta: o.Theta, Accepted: o.Accepted, Task: task,
	}
	for _, margin := range o.Margins {
		if !(margin > 0) {
			s.Wrong++
		}
	}
	return s
}
