//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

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
	arena // the model's weights
	kernelOptions
	model *gpt.Model
	base  map[string]buffer // the weights by name, before any θ is applied

	// stepPrograms are kept for reuse, oldest first.
	stepPrograms []*stepProgram

	// Concurrent calls of evaluate put their jobs in waiting, which queueMu guards.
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
	return newWithOptions(g, model, kernelOptions{bindingLimit: subspace.PowerOfTwo(g.maxBinding+1) / 2, tiled: !g.software})
}

func newWithOptions(g *gpu, model *gpt.Model, t kernelOptions) (backend.Backend, error) {
	b := &Backend{arena: arena{gpu: g}, kernelOptions: t, model: model, base: map[string]buffer{}}
	if err := g.do(b.uploadWeights); err != nil {
		b.Close()
		return nil, err
	}
	return b, nil
}

// uploadWeights gives each tensor a submission of its own, which frees the
// upload's staging memory, and whose checksum shows that the upload took place.
func (b *Backend) uploadWeights() error {
	p := newProgram(b.gpu, b.kernelOptions)
	defer p.release()
	nothing := p.readback(p.placeholder)
	p.bind()
	for _, tensor := range b.model.Tensors {
		b.base[tensor.Name] = b.constant(tensor.Floats())
		if _, err := p.submit(nil, nothing); cmp.Or(b.err, err) != nil {
			return cmp.Or(b.err, err)
		}
	}
	return nil
}

// Model implements backend.Backend.
func (b *Backend) Model() *gpt.Model { return b.model }

// Batch implements backend.Backend.
func (b *Backend) Batch(backbone bool) int {
	if b.software {
		return 4 // a software adapter gains nothing from more, and progress would be reported seldom
	}
	// The shapes are typical of the two modes. A head's batch fills the device four times over.
	if backbone {
		return b.maxChunks(shape{kind: sparse, capacity: 128, dim: 1 << 14})
	}
	return 4 * b.maxChunks(shape{capacity: 64, dim: 1 << 12})
}

// Close implements backend.Backend.
func (b *Backend) Close() {
	_ = b.do(func() error { // a lost device has nothing to free
		b.evict(0)
		b.free()
		return nil
	})
}

// newNetwork starts a program for a shape, which reads n tokens of each chunk at a time.
// With train, it keeps the activations that a backward pass needs.
func (b *Backend) newNetwork(s shape, n int, train bool) (*network, *projection) {
	b.evict(maxProgramFloats / 2)
	p := newProgram(b.gpu, b.kernelOptions)
	space := &projection{program: p, shape: s, tensors: b.model.Backbone(), base: b.base}
	space.allocate()
	m := &network{program: p, Weights: b.model.Weights, weights: weights{tensors: b.base}, chunks: s.chunks, n: n, capacity: s.capacity}
	if m.head = b.base[m.Tensors[0].Name]; !m.Tied {
		m.head = b.base[b.model.Tensors[len(b.model.Tensors)-1].Name]
	}
	if s.kind != frozen {
		m.weights = weights{space.tuned, true}
	}
	m.allocate(train)
	return m, space
}

// maxKeptPrograms bounds the driver objects that small programs hold.
const maxKeptPrograms = 16

// evict frees the oldest step programs until the rest take at most the given floats,
// and are at most maxKeptPrograms.
func (b *Backend) evict(floats int) {
	total := 0
	for _, st := range b.stepPrograms {
		total += st.floats
	}
	for total > floats || len(b.stepPrograms) > maxKeptPrograms {
		total -= b.stepPrograms[0].floats
		b.stepPrograms[0].release()
		b.stepPrograms = b.stepPrograms[1:]
	}
}

// stepProgram returns the kept program for a shape, or builds one.
func (b *Backend) stepProgram(s shape) *stepProgram {
	i := slices.IndexFunc(b.stepPrograms, func(st *stepProgram) bool { return st.space.shape == s && st.err == nil })
	if i >= 0 {
		return b.stepPrograms[i]
	}
	st := b.newStepProgram(s)
	b.stepPrograms = append(b.stepPrograms, st)
	return st
}

// A request is the jobs of one call of evaluate, and then their evaluations.
type request struct {
	jobs        []job
	evaluations []backend.Evaluation
	err         error
}

// evaluate runs jobs together with those of every other call that is waiting,
// so that many small messages, as in an experiment, fill the device too.
func (b *Backend) evaluate(ctx context.Context, jobs []job) ([]backend.Evaluation, error) {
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
	var all []job
	for _, r := range served {
		all = append(all, r.jobs...)
	}
	evaluations, err := inBatches(b, all, job.shape, func(s shape, batch []job) ([]backend.Evaluation, error) {
		return b.stepProgram(s).evaluate(batch)
	})
	for _, r := range served {
		if r.err = err; err == nil {
			r.evaluations, evaluations = evaluations[:len(r.jobs)], evaluations[len(r.jobs):]
		}
	}
	return mine.evaluations, cmp.Or(mine.err, ctx.Err())
}

func jobOf(t backend.Task, text int, theta []float32) job {
	return job{space: t.Space, text: t.Texts[text], hinge: t.Hinge, theta: theta, observer: t.Observer}
}

// Step implements backend.Backend.
func (b *Backend) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	jobs := make([]job, len(tasks))
	for i, t := range tasks {
		jobs[i] = jobOf(t, 0, thetas[i])
	}
	return b.evaluate(ctx, jobs)
}

// Fit implements backend.Backend. When only the head is tuned, a step is much quicker
// than a round trip to the device, so the optimiser runs there. Otherwise it runs on the host.
func (b *Backend) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	quantised, onDevice := optimiser.(backend.Quantised)
	if !onDevice || slices.ContainsFunc(tasks, func(t backend.Task) bool { return t.Space.Backbone != nil }) {
		return backend.FitOnHost(tasks, optimiser, func(running []int, thetas [][]float32, texts []int) ([]backend.Evaluation, error) {
			jobs := make([]job, len(running))
			for j, i := range running {
				jobs[j] = jobOf(tasks[i], texts[j], thetas[j])
			}
			return b.evaluate(ctx, jobs)
		})
	}
	jobs := make([]job, len(tasks))
	for i, t := range tasks {
		jobs[i] = jobOf(t, 0, nil)
	}
	return inBatches(b, jobs, job.shape, func(s shape, batch []job) ([]backend.Result, error) {
		s.optimiser = quantised
		return b.stepProgram(s).fit(ctx, batch)
	})
}

// Recite implements backend.Backend.
func (b *Backend) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	describe := func(r backend.Recital) (shape, int) {
		s := shapeOf(r.Space, len(r.Prompt))
		s.biased = r.Bias != nil
		return s, r.Positions()
	}
	return inBatches(b, recitals, describe, func(s shape, batch []backend.Recital) ([][]byte, error) { return b.recite(ctx, s, batch) })
}
