//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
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
		// The offsets' share of every position's bitLogits is known beforehand.
		v.generate()
		v.computeBitLogits()
		adapter = v.adapter()
	}

	addBiases := m.uploadBiases(s, recitals)
	predictions := m.alloc(s.chunks)
	texts, tokens, going := make([][]byte, len(recitals)), make([]int32, s.chunks), slices.Repeat([]bool{true}, len(recitals))
	for t := 0; slices.Contains(going, true); t++ {
		for i, r := range recitals {
			if t < s.prompt {
				tokens[i] = r.Prompt[t]
			}
		}
		write(&m.arena, m.tokens, tokens)
		write(&m.arena, m.positions, slices.Repeat([]int32{int32(t)}, s.chunks))
		m.forward(t)
		addBiases(t)
		bitLogits := v.byRank(v.bitLogits)
		if bitLogits.at = t * bitLogits.row; s.head.Dim() > 0 {
			m.matmul(product{c: bitLogits, a: m.view(m.final.unit, m.Width), b: adapter.t(), m: 1, n: s.head.Rank, k: m.Width, outers: s.chunks, accumulate: true})
		}
		m.eachRow("argmax", s.chunks, 1, m.Vocab, params{m.Vocab, pitch(m.Config), s.head.Rank, bitLogits.at, bitLogits.outer},
			whole(predictions), byItem(m.logits, pitch(m.Config), 0), whole(v.bitLogits))
		launches, result := m.mark(), m.readback(predictions)
		m.bind()
		read, err := m.submit(m.launches[:launches], result)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		m.clearLaunches()

		for i, r := range recitals {
			if given := t + 2 - s.prompt; going[i] && given > 0 {
				tokens[i] = int32(read[0][i])
				piece := b.model.Tokenizer.Piece(tokens[i])
				texts[i] = append(texts[i], piece...)
				going[i] = len(piece) > 0 && len(texts[i]) < r.Length && given < r.MaxTokens
			}
		}
	}
	return texts, nil
}
