//go:build torch

package torch

import (
	"context"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// FitBias implements backend.Backend.
func (e *engine) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) (results []backend.Result, err error) {
	extents := make([]extent, len(tasks))
	for i, t := range tasks {
		extents[i] = extentOf(subspace.Space{}, len(t.Texts[0].Inputs()))
	}
	for b := range e.batches(extents, e.fitFloats) {
		var all kernel.Mat
		if err := e.run(ctx, func() error {
			logits := e.frozenForward(tasks[b.lo:b.hi], b.extent).hidden.MatMul(e.output.T())
			all = kernel.View(tensor.Download[float32](logits), (b.hi-b.lo)*b.positions, e.model.Vocab)
			return nil
		}); err != nil {
			return nil, err
		}
		logits := make([]kernel.Mat, b.hi-b.lo)
		for i := range logits {
			logits[i] = tasks[b.lo+i].Texts[0].Predictions(all.SliceRows(i*b.positions, b.positions))
		}
		results = append(results, search.Run(b.lo, logits, kernel.AllThreads())...)
	}
	return results, ctx.Err()
}
