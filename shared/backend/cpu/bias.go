package cpu

import (
	"context"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// FitBias implements backend.Backend.
func (b *cpuBackend) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) ([]backend.Result, error) {
	results, inputs := make([]backend.Result, len(tasks)), make([][]int32, len(tasks))
	for i, t := range tasks {
		inputs[i] = t.Texts[0].Inputs()
	}
	err := b.run(ctx, len(tasks), tokensPerPass, func(i int) int { return len(inputs[i]) }, func(w *worker, lo, hi int) {
		w.pass.Threads, w.pass.Train = w.threads, false
		w.frozen().Logits(w.threads, &w.logits, w.pass.Forward(w.frozen(), inputs[lo:hi]).Hidden)
		logits, row := make([]kernel.Mat, hi-lo), 0
		for i, t := range tasks[lo:hi] {
			logits[i] = t.Texts[0].Predictions(w.logits.SliceRows(row, len(inputs[lo+i])))
			row += len(inputs[lo+i])
		}
		copy(results[lo:], search.Run(lo, logits, w.threads))
	})
	return results, err
}
