package conformance

import (
	"bytes"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// compactMargin is the least lead, in logits, that the variant compact keeps.
const compactMargin = 0.05

// logitsCheck compares all the logits that FitBias hands out. A bias can make any
// token the rival of any other, so the drift is the worst change in any token's lead over any other.
func (s shape) logitsCheck(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
	drift, tasks := Drift{Margin: compactMargin}, s.untunedTasks(tested)
	var answers [2][]backend.Result
	for i, b := range []backend.Backend{tested, reference} {
		var err error
		if answers[i], err = b.FitBias(ctx, tasks, func(task int, logits kernel.Mat, _ kernel.Threads) backend.Result {
			var kept kernel.Mat
			kept.Set(logits)
			return backend.Result{Theta: kept.Data, Steps: task}
		}); err != nil {
			return drift, err
		}
	}
	for i, want := range answers[1] {
		got := answers[0][i]
		if err := compare("the matrix of logits", got.Theta, want.Theta); err != nil {
			return drift, fmt.Errorf("text %d: %w", i, err)
		} else if got.Steps != i {
			return drift, fmt.Errorf("text %d was given the index %d", i, got.Steps)
		}
		kernel.Axpy(got.Theta, want.Theta, -1)
		for errors := range slices.Chunk(got.Theta, tested.Model().Vocab) {
			drift.Logits = math.Max(drift.Logits, float64(slices.Max(errors)-slices.Min(errors)))
		}
	}
	return drift, nil
}

// biasCheck compares greedy decoding under a bias that is about as strong as the model's own logits.
func (s shape) biasCheck(ctx context.Context, tested, reference backend.Backend) (Drift, error) {
	rng := rand.New(rand.NewPCG(5, 6))
	var recitals []backend.Recital
	for i, t := range s.untunedTasks(tested) {
		n := min(len(t.Texts[0].Tokens), 20)
		r := backend.Recital{Prompt: t.Texts[0].Prompt, MaxTokens: n, Length: 10 * n}
		if i != 2 { // a call may mix recitals with and without a bias
			r.Bias = uniform(rng, n*subspace.CodeBits)
		}
		recitals = append(recitals, r)
	}
	got, err := tested.Recite(ctx, recitals)
	if err != nil {
		return Drift{}, err
	}
	want, err := reference.Recite(ctx, recitals)
	if err == nil && !slices.EqualFunc(got, want, bytes.Equal) {
		err = fmt.Errorf("recited %q, not %q", got, want)
	}
	return Drift{}, err
}

func (s shape) untunedTasks(b backend.Backend) []backend.Task {
	tasks, _ := s.tasks(mode{}, b.Model())
	return tasks
}
