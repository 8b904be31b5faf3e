//go:build torch

package torch

import (
	"context"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// FitBias implements backend.Backend. The search runs on the host, and may need
// any logit, so all of a batch's come in one download.
func (e *engine) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) (results []backend.Result, err error) {
	extents := make([]extent, len(tasks))
	for i, t := range tasks {
		extents[i] = extentOf(subspace.Space{}, t.Texts[0].Positions())
	}
	err = backend.EachBatch(extents, e.join(e.fitFloats), func(lo, hi int, x extent) error {
		var all kernel.Mat
		if err := e.run(ctx, func() error {
			logits := e.forward(e.untuned().on(uploadTexts(tasks[lo:hi], x).inputs), nil).hidden.MatMul(e.output.T())
			all = kernel.View(tensor.Download[float32](logits), (hi-lo)*x.positions, e.model.Vocab)
			return nil
		}); err != nil {
			return err
		}
		logits := make([]kernel.Mat, hi-lo)
		for i := range logits {
			logits[i] = tasks[lo+i].Texts[0].Predictions(all.SliceRows(i*x.positions, x.positions))
		}
		results = append(results, search.Run(lo, logits, kernel.AllThreads())...)
		return ctx.Err()
	})
	return results, err
}
