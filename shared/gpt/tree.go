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
	depth := slices.Max(p.positions) + 1
	return p.run(w, func(a attention) {
		p.Threads.For(len(tokens), rowCost*a.q.Cols*depth, func(lo, hi int) {
			scores := make([]float32, padded(depth))
			head := func(m *kernel.Mat, row, index int) []float32 { return m.Data[row*m.Stride+index*a.width:][:a.width] }
			for i := lo; i < hi; i++ {
				clear(a.out.Row(i))
				for h := range a.keyValueHeads * a.group {
					query, out, shared := head(&a.q, i, h), head(&a.out, i, h), h/a.group
					for seen := i; seen >= 0; seen = parents[seen] {
						scores[p.positions[seen]] = kernel.Dot(query, head(&a.k, seen, shared))
					}
					kernel.Softmax(scores, p.positions[i]+1, a.scale)
					for seen := i; seen >= 0; seen = parents[seen] {
						kernel.Axpy(out, head(&a.v, seen, shared), scores[p.positions[seen]])
					}
				}
			}
		})
	})
}
