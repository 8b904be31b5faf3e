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

// minWorkForGPU is the work, in the model's weights times tokens of a forward pass,
// that takes one core a few seconds. For less, starting a driver and uploading the
// weights would cost most of what a GPU saves.
const minWorkForGPU = 5e10

// The backbone is all of a model but its output layer. If it is tuned, fitting costs about fitPasses
// forward passes, and evaluating or reciting about stepPasses. If it is frozen, each costs a single pass.
const fitPasses, stepPasses = 100, 3

// Open returns the named back end. Auto's starts on the CPU and moves to a real
// GPU, if there is one, as soon as the job proves large enough; tokens is its
// size in tokens or bytes, or 0 if unknown. It moves back if the GPU fails.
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
	a.countWork(ctx, max(tokens, 0))
	a.tokensBeforeGPU += float64(max(tokens, 0)) // the calls will count these tokens again
	return a, nil
}

// An auto back end runs on the CPU until it has seen enough work to look for a GPU.
type auto struct {
	// mu is held through each call.
	mu       sync.Mutex
	cpu, gpu backend.Backend
	// tokensBeforeGPU counts down the work until openGPU is called, which happens once.
	// openGPU returns nil if there is no GPU.
	tokensBeforeGPU float64
	openGPU         func(context.Context) (backend.Backend, error)
}

func newAuto(model *gpt.Model, openGPU func(context.Context) (backend.Backend, error)) *auto {
	return &auto{cpu: newCPU(model), openGPU: openGPU, tokensBeforeGPU: minWorkForGPU * float64(kernel.AllThreads()) / float64(model.Len())}
}

// countWork counts work that is about to be done, in tokens of a forward pass, and
// moves to a GPU once there has been enough.
func (a *auto) countWork(ctx context.Context, tokens int64) {
	a.tokensBeforeGPU -= float64(tokens)
	if a.tokensBeforeGPU > 0 || a.openGPU == nil {
		return
	}
	if gpu, err := a.openGPU(ctx); err == nil {
		a.gpu = gpu
	} else {
		glog.V(1).Infof("staying on the CPU: %v", err)
	}
	a.openGPU = nil
}

// withFallback makes a call on the GPU if there is one, and otherwise, or if that fails, on the CPU.
func withFallback[T any](ctx context.Context, a *auto, tokens int64, call func(backend.Backend) (T, error)) (T, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.countWork(ctx, tokens)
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
	n, _ := withFallback(context.Background(), a, 0, func(b backend.Backend) (int, error) { return b.Batch(backbone), nil })
	return n
}

func (a *auto) Close() {
	if a.gpu != nil {
		a.gpu.Close()
	}
}

// work returns the cost of a chunk, in tokens of a forward pass.
func work(space subspace.Space, tokens, passes int) int64 {
	if space.Backbone == nil {
		passes = 1
	}
	return int64(tokens) * int64(passes)
}

func workOf(tasks []backend.Task, passes int) (total int64) {
	for _, task := range tasks {
		for _, text := range task.Texts {
			total += work(task.Space, len(text.Prompt)+len(text.Tokens), passes)
		}
	}
	return total
}

func (a *auto) Step(ctx context.Context, tasks []backend.Task, thetas [][]float32) ([]backend.Evaluation, error) {
	return withFallback(ctx, a, workOf(tasks, stepPasses), func(b backend.Backend) ([]backend.Evaluation, error) { return b.Step(ctx, tasks, thetas) })
}

func (a *auto) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	return withFallback(ctx, a, workOf(tasks, fitPasses), func(b backend.Backend) ([]backend.Result, error) { return b.Fit(ctx, tasks, optimiser) })
}

func (a *auto) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) ([]backend.Result, error) {
	return withFallback(ctx, a, workOf(tasks, 1), func(b backend.Backend) ([]backend.Result, error) { return b.FitBias(ctx, tasks, search) })
}

func (a *auto) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	var total int64
	for _, r := range recitals {
		total += work(r.Space, r.MaxTokens, stepPasses)
	}
	return withFallback(ctx, a, total, func(b backend.Backend) ([][]byte, error) { return b.Recite(ctx, recitals) })
}
