package conformance

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm"
)

// shortContext has little room after the paper's prompt, so a short message takes several windows.
var shortContext = seeded(func(c *gpt.Config) {
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 256, 48, 8, 1, 1, 16
})

// A jobSpy keeps the task and the optimiser that Fit is given, and fails.
type jobSpy struct {
	backend.Backend
	task backend.Task
	adam backend.Adam
}

var errSpied = errors.New("the job was only looked at")

func (s *jobSpy) Fit(_ context.Context, tasks []backend.Task, o backend.Optimiser) ([]backend.Result, error) {
	s.task, s.adam = tasks[0], o.(backend.Adam)
	return nil, errSpied
}

// adamCheck follows one of the paper's variants through a few epochs of a message of
// three windows, with its own regulariser.
func adamCheck(variant envelope.Variant) check {
	return func(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
		spy := &jobSpy{Backend: reference}
		o := selm.Options{Variant: variant, Dim: 300, Salt: rand.NewChaCha8([32]byte{})}
		if _, err := selm.Encrypt(ctx, io.Discard, bytes.NewReader(exchange{length: 30}.message()), envelope.Key{1}, spy, o); !errors.Is(err, errSpied) {
			return Drift{}, err
		}
		a := spy.adam
		a.Batch, a.Warmup, a.CheckEvery, a.MaxEpochs, a.DecayEpochs = 2, min(a.Warmup, 2), 2, 3, 2
		// The first margin is met at once. The second is met by the first window of the first
		// check, so that the search has to turn back from the middle of it.
		a.Margin = -math.MaxFloat32
		leastMargins, err := followAdam(ctx, tested, spy.task, a)
		if err != nil {
			return Drift{}, err
		}
		first := leastMargins[len(leastMargins)-len(spy.task.Texts)]
		a.Margin = first - 1e-3*float32(math.Abs(float64(first)))
		_, err = followAdam(ctx, tested, spy.task, a)
		return Drift{}, err
	}
}

// followAdam has tested fit a task, and checks each of its moves against the host's
// optimiser at the same θ. It returns the least margin of each evaluation.
func followAdam(ctx context.Context, tested backend.Backend, task backend.Task, a backend.Adam) (leastMargins []float32, failure error) {
	host, status := a.Start(task), backend.Continue
	previous := make([]float32, task.Space.Dim)
	task.Observer = func(o backend.Observation) {
		theta, text := host.Next()
		got, want := slices.Clone(o.Theta), slices.Clone(theta)
		kernel.Axpy(got, previous, -1)
		kernel.Axpy(want, previous, -1)
		copy(theta, o.Theta)
		copy(previous, o.Theta)
		step, e := host.Steps(), *o.Evaluation
		err := compareWithin(stepTolerance, "the move of θ", got, want)
		if status != backend.Continue || o.Text != text || o.Step != step {
			err = fmt.Errorf("text %d was evaluated, where the host had text %d, step %d and the status %d", o.Text, text, step, status)
		}
		status, leastMargins = host.Advance(&e), append(leastMargins, e.LeastMargin())
		if err = cmp.Or(err, compare("the penalty", []float32{float32(o.Penalty)}, []float32{float32(e.Penalty)})); err != nil && failure == nil {
			failure = fmt.Errorf("step %d: %w", o.Step, err)
		}
	}
	results, err := tested.Fit(ctx, []backend.Task{task}, a)
	if err := cmp.Or(err, failure); err != nil {
		return nil, err
	}
	if r := results[0]; status == backend.Continue || r.Steps != host.Steps() || (r.Theta != nil) != (status == backend.Accept) {
		return nil, fmt.Errorf("the search ended at step %d (accepted: %v), and the host's at %d with the status %d", r.Steps, r.Theta != nil, host.Steps(), status)
	}
	return leastMargins, nil
}
