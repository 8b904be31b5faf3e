// Package train makes byte-level GPT models from text. It made the embedded
// model tiny, and Tiny returns the recipe.
package train

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// Options is a recipe. The same recipe, text and kernels give the same model,
// on any number of threads.
type Options struct {
	Layers, Width, Heads, Context int
	// Each of Steps updates reads Batch windows of Context bytes, from random places.
	Steps, Batch int
	// Rate is the peak learning rate.
	Rate float64
	Seed uint64
	// Progress, if set, is called after each step with its loss in bits per byte.
	Progress func(step int, bits float64)
}

// Tiny returns the recipe of the embedded model.
func Tiny() Options {
	return Options{Layers: 2, Width: 128, Heads: 4, Context: 128, Steps: 6000, Batch: 32, Rate: 0.01, Seed: 1}
}

const (
	// microBatchWindows is how many windows run together: few enough to stay in cache.
	microBatchWindows = 4
	// maxFloats bounds the memory of weights, gradients and activations to 8 GiB.
	maxFloats = 2 << 30
)

func (o Options) config() gpt.Config {
	c := gpt.GPT2()
	c.Vocab, c.Start = 256, '\n'
	c.Layers, c.Width, c.Heads, c.Context, c.Inner = o.Layers, o.Width, o.Heads, o.Context, 4*o.Width
	return c
}

// Check reports a recipe that cannot be run.
func (o Options) Check() error {
	c := o.config()
	if err := c.Check(); err != nil {
		return err
	}
	if o.Steps < 1 || o.Batch < 1 || !(o.Rate > 0) {
		return errors.New("steps, batch and rate must be positive")
	}
	// A window needs its share of a gradient, and its activations. The weights and
	// the optimiser's two moments need three floats for each parameter.
	perWindow := float64(c.Parameters())/microBatchWindows + float64(c.Layers*c.Context)*float64(16*c.Width+c.Heads*c.Context)
	if floats := 3*float64(c.Parameters()) + float64(o.Batch)*perWindow; floats > maxFloats {
		return fmt.Errorf("this model and batch need about %.0f GiB; the limit is 8", floats/(1<<28))
	}
	return nil
}

// A microBatch is a fixed part of the batch, so that sums do not depend on the thread count.
type microBatch struct {
	pass    gpt.Pass
	grad    *gpt.Weights
	windows [][]int32
	loss    float64
}

// Run trains a new model on text.
func Run(ctx context.Context, text []byte, o Options) (*gpt.Model, error) {
	if err := o.Check(); err != nil {
		return nil, err
	}
	if len(text) <= o.Context {
		return nil, fmt.Errorf("the text has %d bytes; a context of %d needs more", len(text), o.Context)
	}
	model := &gpt.Model{Weights: gpt.RandomWeights(o.config(), o.Seed), Tokenizer: gpt.NumberTokenizer(256)}
	microBatches := make([]microBatch, (o.Batch+microBatchWindows-1)/microBatchWindows)
	for i := range microBatches {
		microBatches[i] = microBatch{pass: gpt.Pass{Train: true}, grad: gpt.NewWeights(model.Config)}
		microBatches[i].windows = make([][]int32, min(microBatchWindows, o.Batch-i*microBatchWindows))
	}
	optimiser := newOptimiser(model.Weights)
	rng := rand.New(rand.NewPCG(o.Seed, math.MaxUint64))

	for step := range o.Steps {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, s := range microBatches {
			for i := range s.windows {
				s.windows[i] = model.Tokenizer.Encode(text[rng.IntN(len(text)-o.Context):][:o.Context+1])
			}
		}
		grad, loss := gradient(model.Weights, microBatches, o.Batch)
		if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return nil, fmt.Errorf("training diverged at step %d; use a lower rate", step+1)
		}
		optimiser.step(grad, o.Rate*schedule(step, o.Steps))
		if o.Progress != nil {
			o.Progress(step+1, loss/math.Ln2)
		}
	}
	finish(model.Weights, text, o.Seed)
	return model, nil
}

// gradient returns the mean gradient and loss over the windows of all the micro-batches.
func gradient(w *gpt.Weights, microBatches []microBatch, batch int) (sum *gpt.Weights, loss float64) {
	kernel.AllThreads().For(len(microBatches), len(w.Data), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			microBatches[i].loss = microBatches[i].pass.Loss(w, microBatches[i].grad, microBatches[i].windows)
		}
	})
	sum = microBatches[0].grad
	for i := range microBatches {
		s := &microBatches[i]
		share := float32(len(s.windows)) / float32(batch)
		loss += float64(share) * s.loss
		if i == 0 {
			kernel.Affine(sum.Data, sum.Data, share, 0)
		} else {
			kernel.Axpy(sum.Data, s.grad.Data, share)
		}
	}
	return sum, loss
}

// schedule returns the factor on the learning rate. It rises over the first 1% of the
// steps, and falls to zero over the last 80%.
func schedule(step, steps int) float64 {
	return min(1, float64(step+1)/(0.01*float64(steps)), float64(steps-step)/(0.8*float64(steps)))
}
