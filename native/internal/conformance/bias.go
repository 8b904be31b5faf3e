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
	var kept [2][]kernel.Mat
	for side, b := range []backend.Backend{tested, reference} {
		kept[side] = make([]kernel.Mat, len(tasks))
		// The search returns no bias, since the CPU's confirmation would reject a made-up one.
		results, err := b.FitBias(ctx, tasks, func(task int, logits kernel.Mat, _ kernel.Threads) backend.Result {
			kept[side][task].Set(logits)
			return backend.Result{Steps: task}
		})
		if err != nil {
			return drift, err
		}
		for i, r := range results {
			if r.Steps != i {
				return drift, fmt.Errorf("text %d was given the index %d", i, r.Steps)
			}
		}
	}
	for i := range tasks {
		got, want := kept[0][i].Data, kept[1][i].Data
		if err := compare("the matrix of logits", got, want); err != nil {
			return drift, fmt.Errorf("text %d: %w", i, err)
		}
		kernel.Axpy(got, want, -1)
		for errors := range slices.Chunk(got, tested.Model().Vocab) {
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
