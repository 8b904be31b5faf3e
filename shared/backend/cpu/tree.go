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

// maxRank is the number of bits in an id of the largest vocabulary that package gpt accepts.
const maxRank = 20

var negativeInfinity = float32(math.Inf(-1))

// buildTrees sets w.trees to a max-tree for each row of hidden. If biases has rows, they change the logits.
func (w *worker) buildTrees(hidden, biases kernel.Mat) {
	vocab := w.model.Vocab
	leaves := 1 << subspace.Rank(vocab)
	w.trees.Resize(hidden.Rows, 2*leaves)
	logits := w.trees.Slice(0, leaves, hidden.Rows, vocab)
	w.threads.MatMul(logits, hidden, w.model.Head.T())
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

// A treeSearch finds the best token of a max-tree by branch and bound on its id's bits.
type treeSearch struct {
	tree      []float32
	rank      int
	bitLogits [maxRank]float32

	// preferred is the id that has bit j set exactly where bit logit j is positive. Scores
	// are relative to it: cost[j] is what a token loses by differing from it in bit j.
	// best is the best token so far, apart from skip, and score is its score.
	preferred, skip, best int32
	cost                  [maxRank]float32
	score                 float32
}

// argmax returns the token with the greatest logit, bit logits included.
func (s *treeSearch) argmax() int32 {
	s.run(-1, 0)
	return s.best
}

// rival returns the best other token, once each is given a bonus for every bit
// in which it differs from token, and token's lead over it. The lead is NaN if
// the logits are not numbers.
func (s *treeSearch) rival(token int32, bonus float32) (rival int32, lead float32) {
	s.run(token, bonus)
	if s.score == negativeInfinity {
		return token, float32(math.NaN())
	}
	own := s.tree[1<<s.rank+token]
	for j, against := 0, token^s.preferred; against != 0; j, against = j+1, against>>1 {
		own -= float32(against&1) * s.cost[j]
	}
	return s.best, own - s.score
}

// run finds the best token other than skip, with a bonus for each bit that differs from skip.
func (s *treeSearch) run(skip int32, bonus float32) {
	s.skip, s.best, s.score = skip, 0, negativeInfinity
	// cheapest packs the least cost's float bits above its index j, so min finds that j with no branch.
	preferred, cheapest := int32(0), uint64(math.MaxUint64)
	for j, bitLogit := range s.bitLogits[:s.rank] {
		bits := math.Float32bits(bitLogit + bonus*float32(1-2*(skip>>(j&31)&1)))
		preferred |= int32(^bits>>31) << (j & 31)
		bits &^= 1 << 31
		s.cost[j], cheapest = math.Float32frombits(bits), min(cheapest, uint64(bits)<<8|uint64(j))
	}
	s.preferred = preferred
	// The best token after the preferred one is nearly always the one that differs from
	// it only in the cheapest bit. Starting from its score prunes most of the tree.
	j := uint8(cheapest)
	if id := preferred ^ 1<<j; id != skip {
		if score := s.tree[1<<s.rank+id] - s.cost[j]; score > s.score {
			s.best, s.score = id, score
		}
	}
	s.descend(0, 0, 0)
}

// descend searches the tokens whose low depth bits are prefix. Those bits cost spent.
func (s *treeSearch) descend(depth int, prefix int32, spent float32) {
	// Try the token whose remaining bits are the preferred ones. Then, for each of those
	// bits, search the tokens that first differ there, unless the tree shows that none can win.
	bit := int32(1) << depth
	id := prefix | s.preferred&-bit
	if score := s.tree[1<<s.rank+id] - spent; score > s.score && id != s.skip {
		s.best, s.score = id, score
	}
	for j := depth; j < s.rank; j, bit = j+1, 2*bit {
		other, cost := id&(2*bit-1)^bit, spent+s.cost[j]
		if s.tree[2*bit+other]-cost > s.score {
			s.descend(j+1, other, cost)
		}
	}
}
