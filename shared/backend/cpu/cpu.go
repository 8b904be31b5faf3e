// Package cpu is the reference back end, on package kernel's vector code.
package cpu

import (
	"context"
	"sync"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// A model with fewer than smallModelWeights weights has matrix products too small to
// split between threads, so each thread takes chunks of its own. A larger one runs
// one batch on all threads, which reads its weights from memory once.
const smallModelWeights = 8 << 20

// A cpuBackend implements backend.Backend.
type cpuBackend struct {
	model                         *gpt.Model
	workerCount, threadsPerWorker kernel.Threads
	small                         bool

	// mu makes concurrent calls take turns, since one call uses every thread.
	mu      sync.Mutex
	workers []worker
}

// New returns a back end that runs model on the given threads. It keeps what it works out
// from the weights, so they must not change afterwards.
func New(model *gpt.Model, threads kernel.Threads) backend.Backend { return newBackend(model, threads) }

func newBackend(model *gpt.Model, threads kernel.Threads) *cpuBackend {
	b := &cpuBackend{model: model, workerCount: 1, threadsPerWorker: max(threads, 1), small: model.Len() < smallModelWeights}
	if b.small {
		b.workerCount, b.threadsPerWorker = b.threadsPerWorker, b.workerCount
	}
	bound := sync.OnceValue(func() *logitBound { return newLogitBound(model, b.threadsPerWorker) })
	b.workers = make([]worker, b.workerCount)
	for i := range b.workers {
		b.workers[i] = worker{model: model, threads: b.threadsPerWorker, small: b.small, bound: bound}
	}
	return b
}

// Pool returns back ends that share the threads, for running many one-chunk
// messages at once: one for each thread if the model is small, or else just one.
func Pool(model *gpt.Model, threads kernel.Threads) []backend.Backend {
	whole := newBackend(model, threads)
	pool := make([]backend.Backend, whole.workerCount)
	for i := range pool {
		pool[i] = New(model, whole.threadsPerWorker)
	}
	return pool
}

// Model implements backend.Backend.
func (b *cpuBackend) Model() *gpt.Model { return b.model }

// Close implements backend.Backend. The garbage collector frees all that this one holds.
func (b *cpuBackend) Close() {}

// Batch implements backend.Backend. Each of a small model's workers gets many chunks,
// so that they finish at about the same time.
func (b *cpuBackend) Batch(backbone bool) int {
	switch {
	case b.small && backbone:
		return 8 * int(b.workerCount)
	case b.small:
		return 128 * int(b.workerCount)
	case backbone:
		return 1
	}
	return recitalsPerBatch
}

// A worker runs one batch at a time, and keeps its buffers for the next.
type worker struct {
	model   *gpt.Model
	threads kernel.Threads
	small   bool
	bound   func() *logitBound

	pass          gpt.Pass
	tuned, grad   *gpt.Weights // allocated when a backbone is first tuned
	trees, logits kernel.Mat
	onDemand      []logitsOnDemand
	positions     []positionLogits
	heads         []headEvaluator
	dOutput       gpt.Output

	decoder   gpt.Pass
	sequences []sequence
	scratch   []kernel.Mat   // one for each thread
	codes     subspace.Codes // made when a bias is first used
	biases    kernel.Mat
}

// frozen returns the model's own weights, for a forward pass. A large model's are not
// prepared, since that would double their memory.
func (w *worker) frozen() *gpt.Weights {
	if w.small {
		return w.model.Prepared()
	}
	return w.model.Weights
}

// weights returns the model's weights with the backbone's part of θ applied.
func (w *worker) weights(space subspace.Space, theta []float32) *gpt.Weights {
	if space.Backbone == nil {
		return w.frozen()
	}
	if w.tuned == nil {
		w.tuned = gpt.NewWeights(w.model.Config)
		w.tuned.Head = w.model.Head // θ changes the embedding, but not an output layer that was tied to it
	}
	_, backbone := space.Split(theta)
	space.Backbone.Project(w.threads, w.tuned.Backbone(), w.model.Backbone(), backbone)
	return w.tuned
}

// run cuts n chunks into batches whose sizes add up to at most limit, and gives each batch to a worker.
func (b *cpuBackend) run(ctx context.Context, n, limit int, size func(i int) int, do func(w *worker, lo, hi int)) error {
	sizes, bounds := make([]int, n), []int{0}
	for i := range sizes {
		sizes[i] = size(i)
	}
	join := func(batch, chunk int) (int, bool) { return batch + chunk, batch+chunk <= limit }
	_ = backend.EachBatch(sizes, join, func(_, hi, _ int) error { // this never fails
		bounds = append(bounds, hi)
		return nil
	})

	b.mu.Lock()
	defer b.mu.Unlock()
	b.workerCount.Each(len(bounds)-1, func(worker, i int) {
		if ctx.Err() == nil {
			do(&b.workers[worker], bounds[i], bounds[i+1])
		}
	})
	return ctx.Err()
}
