package gpt

import (
	"slices"

	"lmcipher/shared/kernel"
)

// ForwardTree is Forward for sequences that share their starts, given as a tree:
// parents[i] is the token before token i, which must come earlier, or -1. There
// is no Backward for it.
func (p *Pass) ForwardTree(w *Weights, tokens []int32, parents []int) Output {
	p.tokens, p.positions = append(p.tokens[:0], tokens...), p.positions[:0]
	for _, parent := range parents {
		position := 0
		if parent >= 0 {
			position = p.positions[parent] + 1
		}
		p.positions = append(p.positions, position)
	}
	depth, width := slices.Max(p.positions)+1, w.Width/w.Heads
	return p.run(w, func(layer int, a *layerState) {
		p.Threads.For(len(tokens), rowCost*w.Width*depth, func(lo, hi int) {
			scores := make([]float32, padded(depth))
			for i := lo; i < hi; i++ {
				attended := a.attended.Row(i)
				clear(attended)
				for at := 0; at < w.Width; at += width {
					query := a.qkv.Row(i)[at : at+width]
					for seen := i; seen >= 0; seen = parents[seen] {
						scores[p.positions[seen]] = kernel.Dot(query, a.qkv.Row(seen)[w.Width+at:][:width])
					}
					softmax(scores, p.positions[i]+1, w.AttentionScale(layer))
					for seen := i; seen >= 0; seen = parents[seen] {
						kernel.Axpy(attended[at:at+width], a.qkv.Row(seen)[2*w.Width+at:][:width], scores[p.positions[seen]])
					}
				}
			}
		})
	})
}
