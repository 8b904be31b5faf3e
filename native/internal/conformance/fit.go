package conformance

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"lmcipher/shared/backend"
)

// stepTolerance bounds the error in θ after a step, as a share of its
// norm. It is loose because rounding can put a coordinate on the next level of the grid.
const stepTolerance = 0.02

// fitCheck checks the optimiser's first steps one by one, and then a whole search's result.
func (s shape) fitCheck(m mode) check {
	return func(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
		if err := s.checkFirstSteps(ctx, m, tested, reference); err != nil || m.gain < highGain {
			// A low gain cannot outweigh a trained model. Adam needs hundreds of steps, and the exchanges run it to its end.
			return Drift{}, err
		}
		return Drift{}, s.checkAcceptance(ctx, m, tested, reference)
	}
}

func quantised(bits backend.Grid, margin float64, maxSteps int) backend.Quantised {
	return backend.Quantised{Grid: bits, Margin: float32(margin), MaxSteps: maxSteps, Momentum: 0.7, Rate: 0.5, Floor: 0.02}
}

// checkFirstSteps asks for a margin that cannot be met, so that each search gives up
// after a few steps. Two back ends' paths could part at any rounding, so this takes
// the tested one's path and checks each step of it: the margins against the CPU's
// at the same θ, and the next θ against the host's optimiser given the same evaluation.
func (s shape) checkFirstSteps(ctx context.Context, m mode, tested, reference backend.Backend) error {
	const steps, impossible = 3, 1e30 // no θ reaches this margin, so every step is taken
	var optimiser backend.Optimiser = quantised(8, impossible, steps)
	if m.gain == 0 {
		optimiser = backend.Adam{Rate: 1e-6, DecayEpochs: 10, Clip: 1e5, Batch: 1, Margin: impossible, CheckEvery: 1, MaxEpochs: steps}
	}
	tasks, _ := s.tasks(m, tested.Model())
	referenceTasks, _ := s.tasks(m, tested.Model())
	failures, observed := make([]error, len(tasks)), make([]int, len(tasks))
	for i, task := range tasks {
		host, used := optimiser.Start(task), task.Space.Dim
		if m.backbone == nil {
			used = task.Space.Head.Dim()
		}
		tasks[i].Observer = func(o backend.Observation) {
			theta, _ := host.Next()
			want, err := reference.Step(ctx, referenceTasks[i:][:1], [][]float32{o.Theta})
			if err == nil {
				err = cmp.Or(compareWithin(stepTolerance, "the optimiser's θ", o.Theta[:used], theta[:used]), compare("the margins", o.Margins, want[0].Margins))
			}
			if err != nil && failures[i] == nil {
				failures[i] = fmt.Errorf("text %d, step %d: %w", i, o.Step, err)
			}
			host.Advance(o.Evaluation)
			observed[i]++
		}
	}
	results, err := tested.Fit(ctx, tasks, optimiser)
	if err != nil {
		return err
	}
	for i, r := range results {
		if r.Theta != nil || r.Steps != steps || observed[i] != steps+1 {
			return fmt.Errorf("text %d: a hopeless search ended at step %d of %d, after %d evaluations; accepted: %v", i, r.Steps, steps, observed[i], r.Theta != nil)
		}
	}
	return cmp.Or(failures...)
}

// checkAcceptance fits tasks that have coordinates to spare. Every one must be
// accepted, with a θ that is on the grid and keeps the margin on the CPU.
func (s shape) checkAcceptance(ctx context.Context, m mode, tested, reference backend.Backend) error {
	roomyTasks := func() []backend.Task {
		tasks, _ := s.tasks(m, tested.Model())
		for i := range tasks {
			space := &tasks[i].Space
			extra := 32 + 2*len(tasks[i].Texts[0].Tokens)
			space.Head.Features += extra
			space.Dim += extra * space.Head.Rank
		}
		return tasks
	}
	optimiser := quantised(1, m.margin, 200)
	if m.backbone != nil {
		optimiser.Grid = 4
	}
	results, err := tested.Fit(ctx, roomyTasks(), optimiser)
	if err != nil {
		return err
	}
	offGrid := func(x float32) bool { return x != optimiser.Grid.Value(optimiser.Grid.Level(x)) }
	tasks, thetas := roomyTasks(), make([][]float32, len(results))
	for i, r := range results {
		if thetas[i] = r.Theta; len(r.Theta) != tasks[i].Space.Dim || slices.ContainsFunc(r.Theta, offGrid) {
			return fmt.Errorf("text %d: no θ on the grid was found in %d steps", i, r.Steps)
		}
	}
	evaluations, err := reference.Step(ctx, tasks, thetas)
	for i, e := range evaluations {
		if least := e.LeastMargin(); err == nil && !(float64(least) >= m.margin*(1-1.0/safetyFactor)) {
			return fmt.Errorf("text %d: the accepted θ has a margin of %g on the CPU, not %g", i, least, m.margin)
		}
	}
	return err
}
