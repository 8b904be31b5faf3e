package cpu

import (
	"math"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// A max-tree holds the model's logits for one position, arranged so that the best
// token, once the head's bit logits are added, is found without visiting the whole
// vocabulary. Element 2ᵏ+i is the greatest logit among the tokens whose low k bits
// are i. The last level is thus the logits themselves.

var negativeInfinity = float32(math.Inf(-1))

// buildTrees sets w.trees to a max-tree for each row of hidden. If biases has rows, they change the logits.
func (w *worker) buildTrees(hidden, biases kernel.Mat) {
	vocab := w.model.Vocab
	leaves := 1 << subspace.Rank(vocab)
	w.trees.Resize(hidden.Rows, 2*leaves)
	logits := w.trees.Slice(0, leaves, hidden.Rows, vocab)
	w.threads.MatMul(logits, hidden, w.frozen().OutputLayer())
	if biases.Rows > 0 {
		if w.codes.Rows == 0 {
			w.codes = subspace.NewCodes(vocab)
		}
		w.threads.MatMulAdd(logits, biases, w.codes.Mat)
	}
	w.threads.For(hidden.Rows, 8*leaves, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			tree := w.trees.Row(i)
			for v := leaves + vocab; v < len(tree); v++ {
				tree[v] = negativeInfinity
			}
			for n := leaves / 2; n >= 1; n /= 2 {
				kernel.PairMax(tree[n:2*n], tree[2*n:3*n], tree[3*n:4*n])
			}
		}
	})
}
