package backends

import (
	"context"
	"errors"
	"sync"

	"github.com/golang/glog"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// worthAGPU is the work, in weights times tokens passed over, that takes one
// core a few seconds. Below it, starting a driver and uploading the weights
// would eat most of the gain.
const worthAGPU = 5e10

// A tuned backbone costs about this many forward passes to fit, and to evaluate or recite.
const fitPasses, stepPasses = 100, 3

// Open returns the named back end. Auto's starts on the CPU and moves to a real
// GPU, if there is one, as soon as the job proves large enough; tokens is its
// size, as far as that is known beforehand. It moves back if the GPU fails.
// The CPU confirms the work of any other device, as docs/security.md describes.
func Open(ctx context.Context, name string, model *gpt.Model, tokens int64) (backend.Backend, error) {
	open := func(ctx context.Context) (backend.Backend, error) {
		p, err := Choose(ctx, name)
		if err != nil || name == Auto && p.IsCPU() {
			return nil, err
		}
		return p.New(model)
	}
	if name != Auto {
		return open(ctx)
	}
	a := newAuto(model, open)
	a.charge(ctx, max(tokens, 0))
	a.left += float64(max(tokens, 0)) // the calls will count them
	return a, nil
}

type auto struct {
	// mu is held through each call.
	mu       sync.Mutex
	cpu, gpu backend.Backend
	// left is the tokens to go before find is called, which is done once. It
	// returns nil if there is no GPU.
	left float64
	find func(context.Context) (backend.Backend, error)
}

func newAuto(model *gpt.Model, find func(context.Context) (backend.Backend, error)) *auto {
	return &auto{cpu: newCPU(model), find: find, left: worthAGPU * float64(kernel.AllThreads()) / float64(len(model.Data))}
}

// charge counts work that is about to be done.
func (a *auto) charge(ctx context.Context, tokens int64) {
	a.left -= float64(tokens)
	if a.left > 0 || a.find == nil {
		return
	}
	if gpu, err := a.find(ctx); err == nil {
		a.gpu = gpu
	} else {
		glog.V(1).Infof("staying on the CPU: %v", err)
	}
	a.find = nil
}

// try makes a call on the GPU if there is one, and otherwise, or if that fails, on the CPU.
func try[T any](ctx context.Context, a *auto, tokens int64, call func(backend.Backend) (T, error)) (T, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.charge(ctx, tokens)
	if a.gpu != nil {
		result, err := call(a.gpu)
		if err == nil || ctx.Err() != nil || errors.Is(err, errUntrusted) {
			return result, err
		}
		glog.V(1).Infof("going back to the CPU: %v", err)
		a.gpu.Close()
		a.gpu = nil
	}
	return call(a.cpu)
}

func (a *auto) Model() *gpt.Model { return a.cpu.Model() }

func (a *auto) Batch(backbone bool) int {
	n, _ := try(context.Background(), a, 0, func(b backend.Backend) (int, error) { return b.Batch(backbone), nil })
	return n
}

func (a *auto) Close() {
	if a.gpu != nil {
		a.gpu.Close()
	}
}

func cost(space subspace.Space, tokens, passes int) int64 {
	if space.Backbone == nil {
		passes = 1
	}
	return int64(tokens) * int64(passes)
}

func costOf(tasks []backend.Task, passes int) (total int64) {
	for _, task := range tasks {
		for _, text := range task.Texts {
			total += cost(task.Space, len(text.Prompt)+len(text.Tokens), passes)
		}
	}
	return total
}

func (a *auto) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	return try(ctx, a, costOf(tasks, stepPasses), func(b backend.Backend) ([]backend.Evaluation, error) { return b.Step(ctx, tasks, thetas) })
}

func (a *auto) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	return try(ctx, a, costOf(tasks, fitPasses), func(b backend.Backend) ([]backend.Result, error) { return b.Fit(ctx, tasks, optimiser) })
}

func (a *auto) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) ([]backend.Result, error) {
	return try(ctx, a, costOf(tasks, 1), func(b backend.Backend) ([]backend.Result, error) { return b.FitBias(ctx, tasks, search) })
}

func (a *auto) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	var total int64
	for _, r := range recitals {
		total += cost(r.Space, r.MaxTokens, stepPasses)
	}
	return try(ctx, a, total, func(b backend.Backend) ([][]byte, error) { return b.Recite(ctx, recitals) })
}
