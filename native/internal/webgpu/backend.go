package webgpu

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
)

// Backend implements backend.Backend.
type Backend struct {
	*gpu
	kernelOptions
	model          *gpt.Model
	weights        *weights
	knownMaxChunks sync.Map // by shape

	// These may be used only inside do. The programs are kept for reuse, the least
	// recently used first, and share the pool.
	programs            []recorded
	pool, weightsMemory pool

	// Concurrent calls of runJobs put their jobs in waiting, which queueMu guards.
	// The call that holds serveMu runs all of them.
	queueMu sync.Mutex
	waiting []*request
	serveMu sync.Mutex
}

// New returns a back end that runs model, whose weights it uploads once.
func New(model *gpt.Model) (backend.Backend, error) {
	g, err := sharedGPU()
	if err != nil {
		return nil, err
	}
	return newWithOptions(g, model, g.options())
}

// options returns those that suit the device.
func (g *gpu) options() kernelOptions {
	return kernelOptions{bindingLimit: subspace.PowerOfTwo(g.maxBinding+1) / 2, tiled: g.fast()}
}

func newWithOptions(g *gpu, model *gpt.Model, options kernelOptions) (backend.Backend, error) {
	if err := checkFusable(model.Graph); err != nil {
		return nil, err
	}
	b := &Backend{gpu: g, kernelOptions: options, model: model, weights: newWeights(model, options)}
	if err := g.do(b.uploadWeights); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// Model implements backend.Backend.
func (b *Backend) Model() *gpt.Model { return b.model }

// Batch implements backend.Backend.
func (b *Backend) Batch(backbone bool) int {
	if b.software {
		return 4 // a software adapter gains nothing from more, and progress would be reported seldom
	}
	// The shapes are typical of the two modes.
	head := subspace.Head{Rank: subspace.Rank(b.model.Vocab), Features: 160}
	s := shape{head: head, dim: head.Dim(), prompt: 1, texts: 1, capacity: 64}
	if backbone {
		s.kind, s.dim, s.capacity = sparse, 1<<14, 128
		return b.maxChunks(s)
	}
	return 4 * b.maxChunks(s) // the host then prepares one part while the device runs another
}

// Close implements backend.Backend.
func (b *Backend) Close() {
	_ = b.do(func() error { // a lost device has nothing to free
		b.keepPrograms(0)
		b.pool.release(b.gpu)
		b.weightsMemory.release(b.gpu)
		return nil
	})
}

// A request is the jobs of one call of runJobs, and then how they ended.
type request struct {
	jobs []*job
	err  error
}

// runJobs runs jobs together with those of every other call that is waiting,
// so that many small messages, as in an experiment, fill the device too.
func (b *Backend) runJobs(ctx context.Context, jobs []*job) error {
	for _, j := range jobs {
		j.cancelled = ctx.Err
	}
	mine := &request{jobs: jobs}
	b.queueMu.Lock()
	b.waiting = append(b.waiting, mine)
	b.queueMu.Unlock()

	// If an earlier holder of the lock has run our request, it is no longer waiting.
	b.serveMu.Lock()
	defer b.serveMu.Unlock()
	b.queueMu.Lock()
	var served []*request
	if slices.Contains(b.waiting, mine) {
		served, b.waiting = b.waiting, nil
	}
	b.queueMu.Unlock()
	var all []*job
	for _, r := range served {
		all = append(all, r.jobs...)
	}
	err := b.inBatches(len(all), func(i int) shape { return all[i].shape() }, func(s shape, indices []int) error {
		wanted := slices.DeleteFunc(pick(all, indices), func(j *job) bool { return j.cancelled() != nil })
		switch {
		case len(wanted) == 0:
			return nil
		case s.adam != adamSettings{}:
			return b.adamRound(s, wanted)
		}
		return b.evaluateBatch(s, wanted)
	})
	for _, r := range served {
		r.err = err
	}
	return cmp.Or(mine.err, ctx.Err())
}

// evaluate evaluates one text of each task, at its θ.
func (b *Backend) evaluate(ctx context.Context, tasks []backend.Task, thetas [][]float32, texts []int) ([]backend.Evaluation, error) {
	jobs, evaluations := make([]*job, len(tasks)), make([]backend.Evaluation, len(tasks))
	for i, t := range tasks {
		jobs[i] = jobOf(t, texts[i], thetas[i])
	}
	if err := b.runJobs(ctx, jobs); err != nil {
		return nil, err
	}
	for i, j := range jobs {
		evaluations[i] = j.evaluation
	}
	return evaluations, nil
}

// Step implements backend.Backend.
func (b *Backend) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	return b.evaluate(ctx, tasks, thetas, make([]int, len(tasks)))
}

// Fit implements backend.Backend. The optimiser runs on the device for the default cipher
// and the paper's variants. It runs on the host for a regulariser that is written in Go,
// and when the sealed cipher tunes all layers: that takes few steps, each far longer than
// a round trip, and each chunk can leave the batch as soon as it is done.
func (b *Backend) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	switch o := optimiser.(type) {
	case backend.Quantised:
		if !slices.ContainsFunc(tasks, func(t backend.Task) bool { return t.Space.Backbone != nil }) {
			return b.fitHeads(ctx, tasks, o)
		}
	case backend.Adam:
		if settings, ok := settingsOf(o); ok && !slices.ContainsFunc(tasks, func(t backend.Task) bool { return t.Space.Head.Dim() > 0 }) {
			return b.fitWithAdam(ctx, tasks, settings)
		}
	}
	return backend.FitOnHost(tasks, optimiser, func(running []int, thetas [][]float32, texts []int) ([]backend.Evaluation, error) {
		return b.evaluate(ctx, pick(tasks, running), thetas, texts)
	})
}
