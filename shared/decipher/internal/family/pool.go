package family

import (
	"bytes"
	"cmp"
	"slices"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// A Candidate is a key that has been scored in full.
type Candidate struct {
	// Key is the family's, and Letters has what it gives each symbol of the pool's reading.
	Key, Letters []uint8
	// TextCost is the cost of the plaintext, and KeyCost that of the key.
	TextCost, KeyCost ngram.Cost
	// Climbed says that the keys near this one have been tried.
	Climbed bool
}

// Cost is what candidates are ranked by.
func (c *Candidate) Cost() ngram.Cost { return c.TextCost + c.KeyCost }

// A Pool scores and keeps the keys that a search proposes.
type Pool struct {
	// Problem.Reading has the symbols to which a key gives letters. A family whose keys
	// do not give each symbol one letter passes the reading's ByPosition.
	Problem
	Search Search
	Scorer *score.Scorer
	// Allowed has the letters that the hints leave to each symbol. It may be nil.
	Allowed read.Allowed

	candidates []*Candidate
	seen       map[string]*Candidate // nil for a key that lacks a crib
	// required are the cribs that every key must hold. A long puzzle is solved without
	// its cribs, which are only checked at the end.
	required []read.Crib
	// memo is set only during RunAsStep.
	memo *memo
}

// NewPool returns an empty pool. sample is as for [score.New].
func NewPool(p Problem, search Search, allowed read.Allowed, sample int) *Pool {
	pool := &Pool{Problem: p, Search: search, Scorer: score.New(p.Reading, p.Model, sample), Allowed: allowed, seen: map[string]*Candidate{}}
	if !pool.Scorer.Excerpt {
		pool.required = p.Cribs
	}
	return pool
}

// Candidates returns the keys that have been scored, best first.
func (p *Pool) Candidates() []*Candidate {
	slices.SortFunc(p.candidates, func(a, b *Candidate) int {
		return cmp.Or(cmp.Compare(a.Cost(), b.Cost()), bytes.Compare(a.Key, b.Key))
	})
	return p.candidates
}

// Best returns the best candidate, or nil.
func (p *Pool) Best() *Candidate {
	if len(p.candidates) == 0 {
		return nil
	}
	return p.Candidates()[0]
}

// Add scores a key. It returns nil if the key breaks a hint or lacks a crib.
func (p *Pool) Add(key []uint8) *Candidate { return p.add(key, nil, nil) }

// AddNear returns an Add for keys that are like c's. It is quicker, since it gives
// up on a key, and returns nil, once that has fallen far behind c.
func (p *Pool) AddNear(c *Candidate) func(key []uint8) *Candidate {
	cutoff := p.Scorer.NewCutoff(c.Letters)
	return func(key []uint8) *Candidate { return p.add(key, c, cutoff) }
}

// slack is how far behind a key may fall before AddNear gives up on it. One that
// ends so far behind has no share of the probability.
const slack = 30 * ngram.Bit

func (p *Pool) add(key []uint8, near *Candidate, cutoff *score.Cutoff) *Candidate {
	if known, ok := p.seen[string(key)]; ok {
		return known
	}
	letters := p.Search.Letters(key)
	if !p.Allowed.Permits(letters) {
		return nil
	}
	keyCost := p.Search.KeyCost(key)
	if near != nil {
		cutoff.Slack = slack + max(near.KeyCost-keyCost, -slack/2)
	}
	if textCost := p.textCost(letters, near, cutoff); textCost != score.Infinite {
		return p.keep(slices.Clone(key), textCost, keyCost)
	}
	return nil
}

func (p *Pool) keep(key []uint8, textCost, keyCost ngram.Cost) *Candidate {
	c := &Candidate{Key: key, Letters: p.Search.Letters(key), TextCost: textCost, KeyCost: keyCost}
	for _, crib := range p.required {
		if !crib.In(p.Reading, c.Letters) {
			p.seen[string(key)] = nil
			return nil
		}
	}
	p.candidates, p.seen[string(key)] = append(p.candidates, c), c
	return c
}
