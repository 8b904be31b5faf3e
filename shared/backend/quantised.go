package backend

import (
	"math"

	"lmcipher/shared/kernel"
)

// Quantised is the Optimiser of the sealed cipher. As in quantisation-aware training,
// it updates real-valued latent coordinates, with momentum, and evaluates them
// rounded to a Grid. What it accepts is then exactly what is stored.
type Quantised struct {
	Grid Grid
	// Margin is the lead, in logits, that every token must have.
	Margin   float32
	MaxSteps int
	Momentum float32
	// The rate of update s, from 1, is max(Floor, Rate/(1 + s/2)).
	Rate, Floor float32
}

const (
	// firstStep is the root mean square of the first update, which has no momentum.
	// The grid spans -1 to 1, so this spreads θ over most of it at once.
	firstStep = 0.6
	// latentLimit bounds the latent values. A little room beyond the grid's ends keeps
	// a settled coordinate from flipping, and more would make a wrong one slow to return.
	latentLimit = 1.4
)

// Constants returns the fixed settings, for a back end that runs the optimiser on
// its device: the size of the first update, and the bound on the latent values.
func (Quantised) Constants() (firstUpdate, bound float32) { return firstStep, latentLimit }

// Start implements Optimiser.
func (q Quantised) Start(t Task) Search {
	d := t.Space.Dim
	state := make([]float32, 2*d)
	return &quantisedSearch{Quantised: q, task: t, theta: make([]float32, d), latent: state[:d], velocity: state[d:]}
}

type quantisedSearch struct {
	Quantised
	task                    Task
	theta, latent, velocity []float32
	steps                   int
}

func (s *quantisedSearch) Next() ([]float32, int) { return s.theta, 0 }
func (s *quantisedSearch) Steps() int             { return s.steps }

func (s *quantisedSearch) Advance(e *Evaluation) Status {
	// Row j of the head affects only bit j of a token's id. So a row is updated only if
	// some failing token differs from its rival in that bit. Bit j of rowsToUpdate says so.
	var rowsToUpdate int32
	failing := false
	for i, margin := range e.Margins {
		if !(margin >= s.Margin) {
			rowsToUpdate |= e.Rivals[i] ^ s.task.Texts[0].Tokens[i]
			failing = true
		}
	}
	switch {
	case s.steps == 0: // the starting θ = 0 is not on the grid, so every row must move
		rowsToUpdate = -1
	case !failing:
		return Accept
	case s.steps >= s.MaxSteps:
		return GiveUp
	}
	head := s.task.Space.Head
	for j := range head.Rank {
		if rowsToUpdate>>j&1 != 0 {
			s.update(e.Gradient, j*head.Features, (j+1)*head.Features)
		}
	}
	s.update(e.Gradient, head.Dim(), len(s.theta))
	s.steps++
	return Continue
}

// update moves coordinates [lo, hi) along their gradient, scaled to a root mean square of 1.
func (s *quantisedSearch) update(gradient []float32, lo, hi int) {
	g, velocity, latent := gradient[lo:hi], s.velocity[lo:hi], s.latent[lo:hi]
	var scale float32
	if square := float64(kernel.Dot(g, g)); square > 0 {
		scale = float32(math.Sqrt(float64(len(g)) / square))
	}
	kernel.Affine(velocity, velocity, s.Momentum, 0)
	kernel.Axpy(velocity, g, (1-s.Momentum)*scale)
	if s.steps == 0 {
		kernel.Axpy(latent, g, -firstStep*scale)
	} else {
		kernel.Axpy(latent, velocity, -max(s.Floor, s.Rate/(1+float32(s.steps)/2)))
	}
	s.Grid.round(s.theta[lo:hi], latent)
}
