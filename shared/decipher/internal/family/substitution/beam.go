package substitution

import (
	"math/bits"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
)

// A guide estimates the cost of a partial key, as the beam gives the symbols
// their letters one level at a time.
type guide interface {
	// order returns the symbol of each level.
	order() []int32
	// start returns the state of the empty key. A guide may keep none.
	start() []int32
	// extend adds to costs[l] what giving the level's symbol each letter l of the
	// set would cost. It may drop from the set those that pass limit.
	extend(level int, key []uint8, state []int32, set uint64, costs *[64]ngram.Cost, limit ngram.Cost) uint64
	// advance updates a copy of the state for the letter that was chosen.
	advance(level int, state []int32, letter uint8)
	// threads returns how many calls of extend may run at once.
	threads() kernel.Threads
}

// A beamLimits is how many partial keys a beam keeps, and how far behind the best they may be.
type beamLimits struct {
	width  int
	margin ngram.Cost
}

// An extension is a partial key of the level before, with one more letter.
type extension struct {
	cost   ngram.Cost
	parent int32
	letter uint8
}

// A row has what each letter of the set would add to the cost of one partial key.
type row struct {
	set   uint64
	costs [64]ngram.Cost
}

// keysPerThread is how many keys a beam extends at once, for each thread.
const keysPerThread = 32

// partials is one level's keys, in flat arrays.
type partials struct {
	keys   []uint8
	states []int32
	used   []uint64
	costs  []ngram.Cost
}

// beam returns whole one-to-one keys, with their given letters, and the guide's
// costs, best first. Once expired is true it finishes with a narrow beam.
func beam(c *score.Scorer, g guide, allowed read.Allowed, b beamLimits, expired func() bool) (keys [][]uint8, costs []ngram.Cost) {
	now := partials{c.WithGiven(make([]uint8, c.Free)), g.start(), []uint64{0}, []ngram.Cost{0}}
	var next partials
	var found []extension
	keySize, stateSize := len(now.keys), len(now.states)
	threads := g.threads()
	batch := make([]row, keysPerThread*threads)
	for level, symbol := range g.order() {
		limit, pruneAt := ngram.Cost(1<<30), 2*b.width
		found = found[:0]
		for first, n := 0, 0; first < len(now.costs); first += n {
			const checkEvery, narrow = 1024, 8 // keys
			if first%checkEvery < max(n, 1) && expired() {
				b.width = min(b.width, narrow)
				if len(found) > 0 {
					break
				}
			}
			// The limit only saves work, so it does no harm that it is a batch out of date.
			// It falls most over the first few keys, so the batches start small.
			n = min(len(batch), 1+2*first, len(now.costs)-first)
			threads.Each(n, func(_, k int) {
				i, r := first+k, &batch[k]
				r.costs = [64]ngram.Cost{}
				r.set = g.extend(level, now.keys[i*keySize:][:keySize], now.states[i*stateSize:][:stateSize], allowed[symbol]&^now.used[i], &r.costs, limit-now.costs[i])
			})
			for k := range n {
				for set := batch[k].set; set != 0; set &= set - 1 {
					letter := bits.TrailingZeros64(set)
					if total := now.costs[first+k] + batch[k].costs[letter]; total <= limit {
						found = append(found, extension{total, int32(first + k), uint8(letter)})
						limit = min(limit, total+b.margin)
					}
				}
			}
			if len(found) >= pruneAt {
				if found = best(found, b); len(found) == b.width {
					limit = found[b.width-1].cost - 1
				}
			}
		}
		next = partials{next.keys[:0], next.states[:0], next.used[:0], next.costs[:0]}
		for i, e := range best(found, b) {
			next.keys = append(next.keys, now.keys[int(e.parent)*keySize:][:keySize]...)
			next.states = append(next.states, now.states[int(e.parent)*stateSize:][:stateSize]...)
			next.used = append(next.used, now.used[e.parent]|1<<e.letter)
			next.costs = append(next.costs, e.cost)
			next.keys[i*keySize+int(symbol)] = e.letter
			g.advance(level, next.states[i*stateSize:], e.letter)
		}
		now, next = next, now
	}
	for i := range now.costs {
		keys = append(keys, now.keys[i*keySize:][:keySize:keySize])
	}
	return keys, now.costs
}

// best sorts and cuts the extensions, in place. There are few different costs within
// the margin, so it is a counting sort.
func best(found []extension, b beamLimits) []extension {
	least := ngram.Cost(1 << 30)
	for _, e := range found {
		least = min(least, e.cost)
	}
	starts := make([]int32, b.margin+2)
	for _, e := range found {
		if e.cost-least <= b.margin {
			starts[e.cost-least+1]++
		}
	}
	for i := range starts[1:] {
		starts[i+1] += starts[i]
	}
	kept := make([]extension, min(int(starts[b.margin+1]), b.width))
	for _, e := range found {
		if d := e.cost - least; d <= b.margin && int(starts[d]) < len(kept) {
			kept[starts[d]] = e
			starts[d]++
		}
	}
	return append(found[:0], kept...)
}
