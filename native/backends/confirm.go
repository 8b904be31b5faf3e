package backends

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"time"

	"github.com/golang/glog"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

const (
	// alwaysConfirmedBytes is how much of the start of each message the CPU checks
	// in full. It covers a note or a key, and costs a few seconds with GPT-2.
	alwaysConfirmedBytes = 4 << 10
	// deviceTimePerCheckTime is the device's time for a batch over the CPU's time
	// for checking it, so that checks take a tenth of the whole.
	deviceTimePerCheckTime = 9
	// minGPUBatch is the fewest chunks in a real GPU's batch. The CPU checks at least
	// one chunk of each batch, which must be a small part of it.
	minGPUBatch = 32
)

var (
	errWrongResult = errors.New("the GPU accepted a θ that does not recite the message on the CPU")
	// errUntrusted is final: redoing one batch would not mend the earlier ones.
	errUntrusted = fmt.Errorf("%w, so its earlier results may be wrong too; encrypt again with --backend cpu", errWrongResult)
)

// A confirmed back end has the CPU check each θ that a device accepts, or a random
// sample of them. A faulty driver could otherwise write a ciphertext that does not open.
type confirmed struct {
	backend.Backend
	cpu      backend.Backend
	minBatch int
	// skipped is set once a θ has been returned unchecked, and failed once a check has failed.
	skipped, failed atomic.Bool
}

func newConfirmed(device backend.Backend, gpu bool) *confirmed {
	c := &confirmed{Backend: device, cpu: newCPU(device.Model())}
	if gpu {
		c.minBatch = minGPUBatch
	}
	return c
}

// Batch implements backend.Backend.
func (c *confirmed) Batch(backbone bool) int { return max(c.Backend.Batch(backbone), c.minBatch) }

// Fit implements backend.Backend.
func (c *confirmed) Fit(ctx context.Context, tasks []backend.Task, optimiser backend.Optimiser) ([]backend.Result, error) {
	// The conformance suite stops Adam early with a negative margin, which promises no lead to confirm.
	if adam, ok := optimiser.(backend.Adam); ok && adam.Margin < 0 {
		return c.Backend.Fit(ctx, tasks, optimiser)
	}
	return c.checked(ctx, tasks, c.thetasLead, func() ([]backend.Result, error) { return c.Backend.Fit(ctx, tasks, optimiser) })
}

// FitBias implements backend.Backend.
func (c *confirmed) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) ([]backend.Result, error) {
	return c.checked(ctx, tasks, c.biasesLead, func() ([]backend.Result, error) { return c.Backend.FitBias(ctx, tasks, search) })
}

// A leadCheck reports whether every token of the tasks leads on the CPU, given their results' Theta.
type leadCheck func(ctx context.Context, tasks []backend.Task, thetas [][]float32) (bool, error)

// checked returns what fit does, if the CPU confirms it.
func (c *confirmed) checked(ctx context.Context, tasks []backend.Task, check leadCheck, fit func() ([]backend.Result, error)) ([]backend.Result, error) {
	start := time.Now()
	results, err := fit()
	if err == nil {
		err = c.confirmSample(ctx, check, tasks, results, time.Since(start)/deviceTimePerCheckTime)
	}
	if c.failed.Load() && c.skipped.Load() {
		err = errUntrusted
	}
	if err != nil {
		return nil, err
	}
	return results, nil
}

// confirmSample checks the results at the start of a message, one of the others
// at random, and then as many more as fit in the budget.
func (c *confirmed) confirmSample(ctx context.Context, check leadCheck, tasks []backend.Task, results []backend.Result, budget time.Duration) error {
	var required, others []int
	for _, i := range rand.Perm(len(tasks)) {
		switch {
		case results[i].Theta == nil:
		case tasks[i].Offset < alwaysConfirmedBytes:
			required = append(required, i)
		default:
			others = append(others, i)
		}
	}
	queue, start := slices.Concat(required, others), time.Now()
	done := 0
	for n := min(len(required)+1, len(queue)); n > 0; {
		if err := c.confirm(ctx, check, tasks, results, queue[done:][:n]); err != nil {
			return err
		}
		done += n
		// Rounds at most double the count, so that the cost of a check is well known before much is spent.
		spent := max(time.Since(start), 1)
		affordable := float64(done) * float64(budget-spent) / float64(spent)
		n = int(min(affordable, float64(done), float64(len(queue)-done)))
	}
	glog.V(1).Infof("the CPU confirmed %d of %d chunks in %v, after %v on the device", done, len(queue), time.Since(start), budget*deviceTimePerCheckTime)
	if done < len(queue) {
		c.skipped.Store(true)
	}
	return nil
}

// confirm checks that every token of the chosen tasks leads on the CPU.
func (c *confirmed) confirm(ctx context.Context, check leadCheck, tasks []backend.Task, results []backend.Result, chosen []int) error {
	var checks []backend.Task
	var thetas [][]float32
	for _, i := range chosen {
		for text := range tasks[i].Texts {
			task := tasks[i]
			task.Texts = task.Texts[text:][:1] // Step evaluates only the first
			checks, thetas = append(checks, task), append(thetas, results[i].Theta)
		}
	}
	leads, err := check(ctx, checks, thetas)
	if err == nil && !leads {
		c.failed.Store(true)
		return fmt.Errorf("%w; try --backend cpu", errWrongResult)
	}
	return err
}

func (c *confirmed) thetasLead(ctx context.Context, tasks []backend.Task, thetas [][]float32) (bool, error) {
	evaluations, err := c.cpu.Step(ctx, tasks, thetas)
	return !slices.ContainsFunc(evaluations, func(e backend.Evaluation) bool { return !(e.LeastMargin() > 0) }), err
}

func (c *confirmed) biasesLead(ctx context.Context, tasks []backend.Task, biases [][]float32) (bool, error) {
	codes := subspace.NewCodes(c.Model().Vocab)
	results, err := c.cpu.FitBias(ctx, tasks, func(i int, logits kernel.Mat, threads kernel.Threads) backend.Result {
		threads.MatMulAdd(logits, kernel.View(biases[i], logits.Rows, subspace.CodeBits), codes.Mat)
		for t, token := range tasks[i].Texts[0].Tokens {
			if row := logits.Row(t); !(row[token] > max(kernel.Max(row[:token]), kernel.Max(row[token+1:]))) {
				return backend.Result{}
			}
		}
		return backend.Result{Theta: biases[i]}
	})
	return !slices.ContainsFunc(results, func(r backend.Result) bool { return r.Theta == nil }), err
}
