//go:build torch

// Package torch is the back end on libtorch. It is built only with the tag
// torch, which "./build.sh torch" sets.
//
// KeepResult the model's forward pass is written here. Its gradients come from
// autograd, which makes them an independent check on the other back ends'.
//
// In comments B counts the chunks of a batch, T the positions of its longest and
// N is B·T. C is the model's width, V the size of its vocabulary, and R and F
// are a head's rank and features.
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

// Probe names the device that New would use, and says whether it is a real GPU.
func Probe() (name string, gpu bool, err error) {
	err = tensor.Run(context.Background(), func() error {
		name = "CPU"
		if gpu = tensor.OnGPU(); gpu {
			name = device.GPUName()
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
	// budget is roughly the floats that one batch may take.
	budget int
	closed bool

	// pool holds all the tensors below.
	pool tensor.Pool
	// base is the model's backbone, and tuned is that plus Pθ. tuned is allocated on first use.
	base, tuned []tensor.Tensor
	output      tensor.Tensor // V×C
	bits        tensor.Tensor // V×R: the bits of each token's id
	angles      tensor.Tensor // the rotary table, T×1×2×pairs, if a layer needs it

	fastfood fastfoodTables
}

// New returns a back end that runs model.
func New(model *gpt.Model) (backend.Backend, error) {
	e := &engine{model: model, budget: cpuBudget}
	if err := e.run(context.Background(), e.upload); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *engine) upload() error {
	if tensor.OnGPU() {
		e.budget = gpuBudget
	}
	for _, t := range e.model.Backbone() {
		e.base = append(e.base, e.pool.Keep(tensor.Upload(t.Floats(), t.Rows, t.Cols)))
	}
	if e.output = e.base[tokenTable]; !e.model.Tied {
		e.output = e.pool.Keep(tensor.Upload(gpt.Tensor{Mat: e.model.Head}.Floats(), e.model.Vocab, e.model.Width))
	}
	if slices.ContainsFunc(e.model.Graph, func(l gpt.Layer) bool { return l.Kind == gpt.Rotary }) {
		table := e.model.RotaryTable(e.model.Context)
		e.angles = e.pool.Keep(tensor.Upload(table.Data, table.Rows, 1, 2, table.Cols/2))
	}
	bits := make([]float32, e.model.Vocab*e.rank())
	for i := range bits {
		bits[i] = float32(i / e.rank() >> (i % e.rank()) & 1)
	}
	e.bits = e.pool.Keep(tensor.Upload(bits, e.model.Vocab, e.rank()))
	return nil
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
		e.pool.Free()
		return nil
	})
}
