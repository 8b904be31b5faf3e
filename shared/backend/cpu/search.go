package cpu

import (
	"math"
	"math/bits"
)

// maxRank is the number of bits in an id of the largest vocabulary that package gpt accepts.
const maxRank = 20

// A positionLogits gives the model's own logits at one position: from a max-tree, or if
// that is nil, on demand.
type positionLogits struct {
	tree     []float32
	onDemand *logitsOnDemand
}

func (p *positionLogits) logit(id int32) float32 {
	if p.tree == nil {
		return p.onDemand.logit(id)
	}
	return p.tree[len(p.tree)/2+int(id)]
}

// ceiling returns a bound on the logits under a node of the max-tree. Node 1 has them all.
func (p *positionLogits) ceiling(node int32) float32 {
	if p.tree == nil {
		return p.onDemand.ceiling
	}
	return p.tree[node]
}

// A tokenSearch finds the token with the greatest logit, once the head's bit logits
// are added, by branch and bound on the bits of its id.
type tokenSearch struct {
	rank int
	positionLogits

	// preferred is the id that has bit j set exactly where bit logit j is positive. Scores
	// are relative to it: cost[j] is what a token loses by differing from it in bit j.
	preferred int32
	cost      [maxRank]float32
	// cheapest is the bit that costs least.
	cheapest uint8

	// best is the best token so far, apart from skip, and score is its score.
	skip, best int32
	score      float32
}

// setBitLogits takes the bit logits, which lie stride apart.
func (s *tokenSearch) setBitLogits(bitLogits []float32, stride int) {
	// least packs the least cost's float bits above its index j, so min finds that j with no branch.
	negative, least := uint32(0), uint64(math.MaxUint64)
	for j := s.rank - 1; j >= 0; j-- {
		x := math.Float32bits(bitLogits[j*stride])
		negative = negative<<1 | x>>31
		x &^= 1 << 31
		s.cost[j], least = math.Float32frombits(x), min(least, uint64(x)<<8|uint64(j))
	}
	s.preferred, s.cheapest = int32(negative)^(1<<s.rank-1), uint8(least)
}

// argmax returns the best token.
func (s *tokenSearch) argmax() int32 {
	if l := s.onDemand; s.tree == nil && s.cost[s.cheapest] > 2*l.radius && int(s.preferred) < l.outputLayer.Rows {
		return s.preferred // whatever the logits are
	}
	s.find(-1)
	return s.best
}

// find sets s.best to the best token other than skip, which may be -1.
func (s *tokenSearch) find(skip int32) {
	s.skip, s.best, s.score = skip, 0, negativeInfinity
	s.try(s.preferred, 0)
	// Usually no logit can make up for even the cheapest bit.
	if s.ceiling(1)-s.cost[s.cheapest] <= s.score {
		return
	}
	// If one can, the best token is nearly always one of these two. Their scores prune most of the rest.
	s.try(s.preferred^1<<s.cheapest, s.cost[s.cheapest])
	s.descend(0, s.preferred, 0)
}

// try makes a token the best if it is. Its bits cost spent.
func (s *tokenSearch) try(id int32, spent float32) {
	if score := s.logit(id) - spent; score > s.score && id != s.skip {
		s.best, s.score = id, score
	}
}

// descend searches the other tokens that share id's low depth bits. Those cost spent,
// and the rest of id's bits are the preferred ones.
func (s *tokenSearch) descend(depth int, id int32, spent float32) {
	// For each of the rest, search the tokens that first differ there, unless none of them can win.
	for j, bit := depth, int32(1)<<depth; j < s.rank; j, bit = j+1, 2*bit {
		if other, cost := id^bit, spent+s.cost[j]; s.ceiling(2*bit+other&(2*bit-1))-cost > s.score {
			s.try(other, cost)
			s.descend(j+1, other, cost)
		}
	}
}

// rival returns the best other token and token's lead over it, which is NaN if the logits are not numbers.
func (s *tokenSearch) rival(token int32) (rival int32, lead float32) {
	if s.find(token); s.score == negativeInfinity {
		return token, float32(math.NaN())
	}
	return s.best, s.scoreOf(token) - s.score
}

func (s *tokenSearch) scoreOf(id int32) float32 {
	score := s.logit(id)
	for against := uint32(id ^ s.preferred); against != 0; against &= against - 1 {
		score -= s.cost[bits.TrailingZeros32(against)]
	}
	return score
}
