package compact

import (
	"context"
	"math"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
)

// Surprisal is selm.Surprisal, for the chunks and groups of p.
func Surprisal(ctx context.Context, b backend.Backend, p envelope.Params, text []byte) (tokens []int32, bits []float64, err error) {
	for group := range slices.Chunk(text, p.GroupBytes()) {
		tasks := tasksOf(b.Model(), group, 0, p.ChunkTokens)
		nats := make([][]float64, len(tasks))
		if _, err := b.FitBias(ctx, tasks, func(i int, logits kernel.Mat, threads kernel.Threads) backend.Result {
			nats[i] = surprisalAt(1, threads, logits, tasks[i].Texts[0].Tokens)
			return backend.Result{}
		}); err != nil {
			return nil, nil, err
		}
		for i, task := range tasks {
			tokens = append(tokens, task.Texts[0].Tokens...)
			for _, x := range nats[i] {
				bits = append(bits, x/math.Ln2)
			}
		}
	}
	return tokens, bits, nil
}

// surprisalAt returns -ln of each token's probability under its row of logits, at
// a temperature. It is NaN for a row in which any logit is not finite.
func surprisalAt(temperature float64, threads kernel.Threads, logits kernel.Mat, tokens []int32) []float64 {
	nats, scale := make([]float64, len(tokens)), float32(1/temperature)
	threads.For(len(tokens), 8*logits.Cols, func(lo, hi int) {
		// Summing in parts keeps the unlikely tokens from rounding away.
		scratch := make([]float32, min(logits.Cols, 1<<10))
		for t := lo; t < hi; t++ {
			row := logits.Row(t)
			if total := float64(kernel.Sum(row)); math.IsNaN(total) || math.IsInf(total, 0) {
				nats[t] = math.NaN()
				continue
			}
			top, sum := kernel.Max(row), 0.0
			for part := range slices.Chunk(row, len(scratch)) {
				kernel.Affine(scratch, part, scale, -scale*top)
				sum += float64(kernel.ExpSum(scratch[:len(part)], 0))
			}
			nats[t] = max(math.Log(sum)+float64(scale*(top-row[tokens[t]])), 0)
		}
	})
	return nats
}
