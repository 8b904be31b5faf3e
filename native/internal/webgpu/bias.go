//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
	"context"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// FitBias implements backend.Backend. The logits come down to the host, where the search runs.
func (b *Backend) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) ([]backend.Result, error) {
	describe := func(t backend.Task) (shape, int) { return shape{}, t.Texts[0].Positions() }
	first := 0 // all tasks have one shape, so the batches come in order
	return inBatches(b, tasks, describe, func(s shape, batch []backend.Task) ([]backend.Result, error) {
		m, _ := b.newNetwork(s, s.capacity, false)
		defer m.release()
		tokens, positions := make([]int32, m.rows()), make([]int32, m.rows())
		for i, t := range batch {
			for position, token := range t.Texts[0].Inputs() {
				tokens[i*m.n+position], positions[i*m.n+position] = token, int32(position)
			}
		}
		write(&m.arena, m.tokens, tokens)
		write(&m.arena, m.positions, positions)
		m.forward(0)
		launches, result := m.mark(), m.readback(m.logits)
		m.bind()
		read, err := m.submit(m.launches[:launches], result)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		all, logits := kernel.View(read[0], m.rows(), pitch(m.Config)), make([]kernel.Mat, len(batch))
		for i, t := range batch {
			logits[i] = t.Texts[0].Predictions(all.Slice(i*m.n, 0, m.n, m.Vocab))
		}
		first += len(batch)
		return search.Run(first-len(batch), logits, kernel.AllThreads()), nil
	})
}

// uploadBiases returns a function that records adding the recitals' biases to
// the logits at a position. The first bias is for the prompt's last position.
func (m *network) uploadBiases(s shape, recitals []backend.Recital) (add func(position int)) {
	if !s.biased {
		return func(int) {}
	}
	stride := m.capacity * subspace.CodeBits
	all := make([]float32, m.chunks*stride)
	for i, r := range recitals {
		copy(all[i*stride+(s.prompt-1)*subspace.CodeBits:], r.Bias)
	}
	biases, codes := m.constant(all), m.constant(subspace.NewCodes(m.Vocab).Data)
	return func(position int) {
		m.matmul(product{
			c: m.view(m.logits, pitch(m.Config)), a: view{buffer: biases, at: position * subspace.CodeBits, row: stride, col: 1},
			b: matrices(codes, subspace.CodeBits, m.Vocab), m: m.chunks, n: m.Vocab, k: subspace.CodeBits, accumulate: true,
		})
	}
}
