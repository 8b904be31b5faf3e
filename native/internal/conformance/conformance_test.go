package conformance_test

import (
	"context"
	"math"
	"slices"
	"strings"
	"testing"

	"lmcipher/native/internal/conformance"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/gpt"
)

func TestTheCPUPassesOnOtherThreads(t *testing.T) {
	for _, c := range conformance.Cases() {
		if c.Large {
			continue
		}
		t.Run(c.Name, func(t *testing.T) {
			if _, err := c.Run(t.Context(), func(m *gpt.Model) (backend.Backend, error) { return cpu.New(m, 5), nil }); err != nil {
				t.Error(err)
			}
		})
	}
}

type faulty struct {
	backend.Backend
	spoil func(*backend.Evaluation)
}

func (f faulty) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	evaluations, err := f.Backend.Step(ctx, tasks, thetas)
	f.spoil(&evaluations[1])
	return evaluations, err
}

func TestFaultsAreCaught(t *testing.T) {
	nan := float32(math.NaN())
	for want, spoil := range map[string]func(*backend.Evaluation){
		"the loss":                func(e *backend.Evaluation) { e.Loss = nan },
		"the margins":             func(e *backend.Evaluation) { e.Margins[3] = nan },
		"the head's gradient":     func(e *backend.Evaluation) { e.Gradient[0] = nan },
		"the backbone's gradient": func(e *backend.Evaluation) { clear(e.Gradient[len(e.Gradient)-9:]) },
		"the rivals":              func(e *backend.Evaluation) { e.Rivals[0]++ },
		"more than 1/20":          func(e *backend.Evaluation) { e.Margins[0] += 0.3 },
	} {
		var err error
		for _, c := range conformance.Cases() {
			if c.Name == "step/all/odd-sizes" {
				_, err = c.Run(t.Context(), func(m *gpt.Model) (backend.Backend, error) { return faulty{cpu.New(m, 1), spoil}, nil })
			}
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

// A faultyFit changes the optimiser's settings, or else the results.
type faultyFit struct {
	backend.Backend
	settings func(*backend.Quantised)
	result   func(*backend.Result)
}

func (f faultyFit) Fit(ctx context.Context, tasks []backend.Task, o backend.Optimiser) ([]backend.Result, error) {
	q := o.(backend.Quantised)
	if f.settings != nil {
		f.settings(&q)
	}
	results, err := f.Backend.Fit(ctx, tasks, q)
	if f.result != nil && results[1].Theta != nil {
		f.result(&results[1])
	}
	return results, err
}

func TestFaultsInFitAreCaught(t *testing.T) {
	cases := conformance.Cases()
	c := cases[slices.IndexFunc(cases, func(c conformance.Case) bool { return c.Name == "fit/head/odd-sizes" })]
	for _, test := range []struct {
		want  string
		fault faultyFit
	}{
		{"the optimiser's θ", faultyFit{settings: func(q *backend.Quantised) { q.Momentum = 0.5 }}},
		{"the optimiser's θ", faultyFit{settings: func(q *backend.Quantised) { q.Rate *= 1.5 }}},
		{"a hopeless search", faultyFit{settings: func(q *backend.Quantised) { q.MaxSteps++ }}},
		{"no θ on the grid", faultyFit{result: func(r *backend.Result) { r.Theta = nil }}},
		{"no θ on the grid", faultyFit{result: func(r *backend.Result) { r.Theta[0] = 0.999 }}},
		{"has a margin of", faultyFit{result: func(r *backend.Result) { slices.Reverse(r.Theta) }}},
	} {
		_, err := c.Run(t.Context(), func(m *gpt.Model) (backend.Backend, error) {
			test.fault.Backend = cpu.New(m, 1)
			return test.fault, nil
		})
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want an error with %q", err, test.want)
		}
	}
}
