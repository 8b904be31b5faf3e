package backends

import (
	"context"
	"sync"

	"github.com/golang/glog"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/subspace"
)

// worthAGPU is the work, in weights times tokens passed over, that takes one
// core a few seconds. Below it, starting a driver and uploading the weights
// would eat most of the gain.
const worthAGPU = 5e10

// trunkPasses is about how many forward passes it costs to fit a tuned trunk.
const trunkPasses = 100

// Open returns the named back end. Auto's starts on the CPU and moves to a real
// GPU, if there is one, as soon as the job proves large enough; tokens is its
// size, as far as that is known beforehand.
func Open(ctx context.Context, name string, model *gpt.Model, tokens int64) (backend.Backend, error) {
	open := func(ctx context.Context) (backend.Backend, error) {
		p, err := Choose(ctx, name)
		if err != nil {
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
	mu      sync.Mutex
	current backend.Backend
	// left is the tokens to go before best is called, which is done once.
	left float64
	best func(context.Context) (backend.Backend, error)
}

func newAuto(model *gpt.Model, best func(context.Context) (backend.Backend, error)) *auto {
	current, _ := CPU.New(model)
	return &auto{current: current, best: best, left: worthAGPU * float64(kernel.AllThreads()) / float64(len(model.Data))}
}

// charge counts work that is about to be done, and returns where to do it.
func (a *auto) charge(ctx context.Context, tokens int64) backend.Backend {
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.left -= float64(tokens); a.left <= 0 && a.best != nil {
		if b, err := a.best(ctx); err == nil {
			a.current = b
		} else {
			glog.V(1).Infof("staying on the CPU: %v", err)
		}
		a.best = nil
	}
	return a.current
}

func (a *auto) now() backend.Backend { return a.charge(context.Background(), 0) }

func (a *auto) Model() *gpt.Model    { return a.now().Model() }
func (a *auto) Batch(trunk bool) int { return a.now().Batch(trunk) }
func (a *auto) Close()               { a.now().Close() }

func cost(space subspace.Space, tokens, passes int) int64 {
	if space.Trunk == nil {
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
	return a.charge(ctx, costOf(tasks, 3)).Step(ctx, tasks, thetas)
}

func (a *auto) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	return a.charge(ctx, costOf(tasks, trunkPasses)).Fit(ctx, tasks, optimiser)
}

func (a *auto) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	var total int64
	for _, r := range recitals {
		total += cost(r.Space, r.MaxTokens, 3)
	}
	return a.charge(ctx, total).Recite(ctx, recitals)
}
