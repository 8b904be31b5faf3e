//go:build torch

// Package torch is the back end on libtorch. It is built only with the tag
// torch, which "./build.sh torch" sets.
//
// Only the model's forward pass is written here. Its gradients come from
// autograd, which makes them an independent check on the other back ends'.
//
// In comments B counts the chunks of a batch, T the positions of its longest and
// N is B·T. C is the model's width, V the size of its vocabulary, and R and F
// are a head's rank and features. D counts a backbone's coordinates.
package torch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"lmcipher/native/internal/torch/internal/device"
	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
)

// AllowMallocTuning lets the back end change malloc's settings if it runs on the CPU. They hold
// for the whole process, so only a program's main function should call this, before Probe or New.
func AllowMallocTuning() { tensor.MayTuneMalloc = true }

// Probe names the device that New would use, and says whether it is a real GPU.
func Probe() (name string, gpu bool, err error) {
	err = tensor.Run(context.Background(), func() error {
		name = "CPU"
		if gpu = tensor.OnGPU(); gpu {
			name, _ = device.GPU()
		}
		name = fmt.Sprintf("%s (libtorch %s)", name, device.Version())
		// A device may be there and yet have no kernels in this libtorch.
		tensor.Download[float32](tensor.Full(1, 1))
		return nil
	})
	if err != nil {
		return "", false, err
	}
	return name, gpu, nil
}

// An engine implements backend.Backend. Its calls take turns on libtorch's
// thread, so its fields need no lock.
type engine struct {
	model *gpt.Model
	settings
	closed bool

	// pool holds the model's tensors below.
	pool       tensor.Pool
	stacks     []stack
	embeddings tensor.Tensor // V×C: the token table
	output     tensor.Tensor // V×C
	bits       tensor.Tensor // V×R: the bits of each token's id
	angles     tensor.Tensor // the rotary table, T×1×2×pairs, if a layer needs it

	tuned    tunedStacks
	fastfood fastfoodTables
}

// New returns a back end that runs model.
func New(model *gpt.Model) (backend.Backend, error) { return newEngine(model, deviceSettings) }

func newEngine(model *gpt.Model, choose func() settings) (backend.Backend, error) {
	e := &engine{model: model}
	if err := e.run(context.Background(), func() error {
		e.settings = choose()
		e.upload()
		return nil
	}); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *engine) upload() {
	e.uploadStacks()
	e.embeddings = e.pool.Keep(e.stacks[tokenTable].base.Reshape(e.model.Vocab, -1))
	if e.output = e.embeddings; !e.model.Tied {
		e.output = e.pool.Keep(tensor.Upload(gpt.Tensor{Mat: e.model.Head}.Floats(), e.model.Vocab, e.model.Width))
	}
	if slices.ContainsFunc(e.model.Graph, func(l gpt.Layer) bool { return l.Kind == gpt.Rotary }) {
		table := e.model.RotaryTable(e.model.Context)
		e.angles = e.pool.Keep(tensor.Upload(table.Data, table.Rows, 1, 2, table.Cols/2))
	}
	e.bits = e.pool.Keep(bitsOfIntegers(e.model.Vocab, e.rank()))
}

func (e *engine) rank() int { return subspace.Rank(e.model.Vocab) }

func (e *engine) run(ctx context.Context, f func() error) error {
	return tensor.Run(ctx, func() error {
		if e.closed {
			return errors.New("the libtorch back end is closed")
		}
		return f()
	})
}

// Model implements backend.Backend.
func (e *engine) Model() *gpt.Model { return e.model }

// Close implements backend.Backend.
func (e *engine) Close() {
	// This fails only if there is nothing to free.
	_ = e.run(context.Background(), func() error {
		e.closed = true
		e.fastfood.free()
		e.tuned.pool.Free()
		e.pool.Free()
		return nil
	})
}
