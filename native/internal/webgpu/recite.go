//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// recite decodes recitals of one shape. Each token is one submission, recorded
// afresh because the launches' extents grow with the position.
func (b *Backend) recite(ctx context.Context, s shape, recitals []backend.Recital) ([][]byte, error) {
	m, space := b.newNetwork(s, 1, false)
	defer m.release()
	space.load(len(recitals), func(i int) (subspace.Space, []float32) { return recitals[i].Space, recitals[i].Theta })
	space.project()
	v := newHeadPass(m, space)
	var adapter view
	if s.head.Dim() > 0 {
		// The offsets' part of the bit logits does not depend on the text, so it is computed once.
		v.generate()
		v.computeBitLogits()
		adapter = v.adapter()
	}

	addBiases := m.uploadBiases(s, recitals)
	predictions := m.alloc(s.chunks)
	return backend.Decode(ctx, b.model.Tokenizer.Piece, recitals, func(t int, running []int, tokens []int32) error {
		write(&m.arena, m.tokens, tokens)
		write(&m.arena, m.positions, slices.Repeat([]int32{int32(t)}, s.chunks))
		m.forward(t)
		addBiases(t)
		bitLogits := v.byRank(v.bitLogits)
		if bitLogits.at = t * bitLogits.row; s.head.Dim() > 0 {
			m.matmul(product{c: bitLogits, a: m.view(m.final.normalised, m.Width), b: adapter.t(), m: 1, n: s.head.Rank, k: m.Width, outers: s.chunks, accumulate: true})
		}
		m.eachRow("argmax", s.chunks, 1, m.Vocab, params{m.Vocab, pitch(m.Config), s.head.Rank, bitLogits.at, bitLogits.outer},
			whole(predictions), byItem(m.logits, pitch(m.Config), 0), whole(v.bitLogits))
		launches, result := m.mark(), m.readback(predictions)
		m.bind()
		read, err := m.submit(m.launches[:launches], result)
		if err != nil {
			return err
		}
		m.clearLaunches()
		for _, i := range running {
			tokens[i] = int32(read[0][i])
		}
		return nil
	})
}
