package webgpu

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// An editingDriver lets a test see each submission's launches, and change them.
type editingDriver struct {
	driver
	edit func([]launch)
}

func (d editingDriver) submit(launches []launch, results []buffer, staging buffer) (submission, error) {
	launches = slices.Clone(launches)
	d.edit(launches)
	return d.driver.submit(launches, results, staging)
}

// The last steps of a batch are quick, since few of its chunks are still searched.
func TestEndedSearchesDoNotMakeADeviceSeemFast(t *testing.T) {
	b, r := onRecorder(t, gpt2(), largeBindings)
	r.speed = 5e10 // a weak integrated GPU
	b.driver = editingDriver{r, func(launches []launch) {
		for i := range launches {
			if launches[i].kernel.Name == "hinge" {
				launches[i].moved = 0
			}
		}
	}}
	head := subspace.Head{Rank: 16, Features: 160, Gain: 1024}
	tasks := slices.Repeat([]backend.Task{{Space: subspace.Space{Head: head, Dim: head.Dim()}, Texts: textOf(16), Hinge: 256}}, 128)
	for range 2 {
		succeed[[]backend.Result](t)(b.Fit(t.Context(), tasks, backend.Quantised{Grid: 1}))
	}
	// One product may take longer than a submission should, but nothing else.
	if longest := time.Duration(maxLaunchFlops / r.speed * float64(time.Second)); r.longest > longest {
		t.Errorf("a submission took %v", r.longest)
	}
}

func TestCancellingDropsTheBatchesThatHaveNotBegun(t *testing.T) {
	b, r := onRecorder(t, gpt2(), largeBindings)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	b.driver = editingDriver{r, func([]launch) { cancel() }}
	// Each of these tasks fills a batch, and two batches are under way at a time.
	tasks, thetas := slices.Repeat([]backend.Task{paperTask}, 8), slices.Repeat([][]float32{make([]float32, paperTask.Space.Dim)}, 8)
	var err error
	if p := r.planOf(func() { _, err = b.Step(ctx, tasks, thetas) }); p.readbacks > 2 || !errors.Is(err, context.Canceled) {
		t.Errorf("%d batches ran, and the error is %v", p.readbacks, err)
	}
}
