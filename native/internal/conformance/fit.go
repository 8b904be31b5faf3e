package conformance

import (
	"context"
	"fmt"
	"slices"

	"lmcipher/shared/backend"
)

// trajectoryTolerance bounds the error in θ after a few steps, as a share of its
// norm. It is loose because rounding can put a coordinate on the next level of the grid.
const trajectoryTolerance = 0.02

// fitCheck compares the optimiser's first steps with the CPU's, and then checks a
// whole search, which need not take the same path.
func (s shape) fitCheck(m mode) check {
	return func(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
		if err := s.compareTrajectories(ctx, m, tested, reference); err != nil || m.gain < highGain {
			// A low gain cannot outweigh a trained model. Adam needs hundreds of steps, and the exchanges run it to its end.
			return Drift{}, err
		}
		return Drift{}, s.checkAcceptance(ctx, m, tested, reference)
	}
}

func quantised(bits backend.Grid, margin float64, maxSteps int) backend.Quantised {
	return backend.Quantised{Grid: bits, Margin: float32(margin), MaxSteps: maxSteps, Momentum: 0.7, Rate: 0.5, Floor: 0.02}
}

// compareTrajectories asks for a margin that cannot be met. Each search must then
// visit the same points as on the CPU, and give up at the limit.
func (s shape) compareTrajectories(ctx context.Context, m mode, tested, reference backend.Backend) error {
	const steps, impossible = 3, 1e30
	var optimiser backend.Optimiser = quantised(8, impossible, steps)
	if m.gain == 0 {
		optimiser = backend.Adam{Rate: 1e-6, DecayEpochs: 10, Clip: 1e5, Batch: 1, Margin: impossible, CheckEvery: 1, MaxEpochs: steps}
	}
	var visited [2][][]float32 // each task's points, one after another
	for side, b := range []backend.Backend{tested, reference} {
		tasks, _ := s.tasks(m, b.Model())
		visited[side] = make([][]float32, len(tasks))
		for i := range tasks {
			// With a frozen backbone, the coordinates after the head's are unused.
			used := tasks[i].Space.Dim
			if m.backbone == nil {
				used = tasks[i].Space.Head.Dim()
			}
			tasks[i].Observer = func(o backend.Observation) { visited[side][i] = append(visited[side][i], o.Theta[:used]...) }
		}
		results, err := b.Fit(ctx, tasks, optimiser)
		if err != nil {
			return err
		}
		for i, r := range results {
			if r.Theta != nil || r.Steps != steps {
				return fmt.Errorf("text %d: a hopeless search ended at step %d of %d, and was accepted: %v", i, r.Steps, steps, r.Theta != nil)
			}
		}
	}
	for i, want := range visited[1] {
		if err := compareWithin(trajectoryTolerance, "the path of θ", visited[0][i], want); err != nil {
			return fmt.Errorf("text %d: %w", i, err)
		}
	}
	return nil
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
