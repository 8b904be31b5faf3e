package family

import (
	"encoding/binary"
	"hash/fnv"

	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/internal/share"
	"lmcipher/shared/ngram"
)

// Step is share.Step for a part of a pool's search. inputs are all that the result depends on, besides the text and the model.
func Step[T any](p *Pool, do func() T, inputs ...any) (T, bool) {
	return share.Step(p.Share, do, p.Model.Name, p.Scorer.Text, p.Scorer.Free, p.Scorer.Given, p.Scorer.Spaced, inputs)
}

// A memo holds what was slow to compute in one run of a search, each under a name or a hash of all that it depends on.
type memo struct {
	Keys  map[string][][]uint8
	Costs map[uint64]ngram.Cost
}

// RunAsStep calls run, which is one effort of the pool's search, as a step that a helper may take. A helper
// cannot send its pool, which in any case lacks the efforts that it has skipped. It sends its memo, and the
// leader then calls run too, and computes only what is not in that.
func (p *Pool) RunAsStep(effort int, run func()) {
	if p.Share == nil {
		run()
		return
	}
	defer func() { p.memo = nil }()
	sent, ok := Step(p, func() *memo {
		p.memo = &memo{map[string][][]uint8{}, map[uint64]ngram.Cost{}}
		run()
		return p.memo
	}, "run", p.Allowed, effort)
	if ok && p.memo == nil {
		p.memo = sent
		run()
	}
}

// Remember returns the keys that find does. The name must tell them from all others of the same effort.
func (p *Pool) Remember(name string, find func() [][]uint8) [][]uint8 {
	if p.memo == nil {
		return find()
	}
	return lookUp(p.memo.Keys, name, find)
}

// textCost is Scorer.Cost. near is the candidate that cutoff was made for, if there is one.
func (p *Pool) textCost(letters []uint8, near *Candidate, cutoff *score.Cutoff) ngram.Cost {
	cost := func() ngram.Cost { return p.Scorer.Cost(letters, cutoff) }
	if p.memo == nil {
		return cost()
	}
	hash := fnv.New64a()
	hash.Write(letters)
	if near != nil {
		hash.Write(near.Letters)
		hash.Write(binary.AppendVarint(nil, int64(cutoff.Slack)))
	}
	return lookUp(p.memo.Costs, hash.Sum64(), cost)
}

// lookUp returns a map's value, which it computes and stores if it is missing.
func lookUp[K comparable, V any](values map[K]V, key K, compute func() V) V {
	value, ok := values[key]
	if !ok {
		value = compute()
		values[key] = value
	}
	return value
}
