package exact

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// sum adds up the terms of a key's cost at a node, and says whether none is negative.
func (n *node) sum(key []uint8) (total int64, sound bool) {
	place := func(v uint8) int { return slices.Index(n.domains[v], key[v]) }
	var terms []int64
	for _, v := range n.free {
		terms = append(terms, n.unary[v][place(v)])
	}
	for _, t := range n.tables {
		at := 0
		for _, v := range t.list() {
			at = at*len(n.domains[v]) + place(v)
		}
		terms = append(terms, t.cells[at])
	}
	for letter, price := range n.prices {
		if !slices.Contains(key, uint8(letter)) {
			terms = append(terms, price)
		}
	}
	total, sound = n.base, true
	for _, term := range terms {
		total, sound = total+term, sound && term >= 0
	}
	return total, sound
}

// Brute force reaches only small problems, which need little search. This follows
// one key down the tree of a larger one, with the best cost barely above its own.
func TestNoStepLosesAKeyOrChangesItsCost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		r := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		p := Problem{Order: 1 + r.IntN(MaxOrder)}
		p.Letters = []int{1: 62, 2: 30, 3: 16, 4: 10, 5: 7}[p.Order]
		p.Symbols, p.Model = p.Letters-r.IntN(p.Letters/2), noise{p.Letters + 1, 1000, r.Uint64()}
		for range 10 + r.IntN(40) {
			p.Cipher = append(p.Cipher, r.Int32N(int32(p.Symbols+1))-1)
		}
		s := newSearch(context.Background(), p, nil)
		s.tabulate(s.stop)
		ample := r.IntN(3) > 0
		if !ample {
			s.limit = 1 << (10 + r.IntN(8))
		}
		var keep masks
		key := make([]uint8, p.Symbols)
		for v, letter := range r.Perm(p.Letters)[:p.Symbols] {
			key[v], keep[v] = uint8(letter), p.allowed(v)
		}
		s.climber.climb(key, s.stop) // a good key is close to the bounds
		cost := s.cost(key)
		s.best = cost + 1

		var parent *node
		for depth := 0; ; depth++ {
			n := new(node)
			check := func(step string, alive bool) {
				for v, letter := range key {
					alive = alive && keep[v]>>letter&1 == 1
				}
				if !alive {
					t.Fatalf("depth %d: %s lost the key", depth, step)
				}
				if sum, sound := n.sum(key); !sound || sum > cost || ample && sum != cost {
					t.Fatalf("depth %d: after %s the key costs %d, not %d; no term negative: %v", depth, step, sum, cost, sound)
				}
			}
			s.build(n, parent, &keep, depth, s.stop)
			if check("build", true); len(n.free) == 0 {
				return
			}
			var o letterBounds
			for sweep := range 1 + r.IntN(3) {
				check("sweep", s.sweep(n, sweep%2 == 1))
				check("assign", n.assign(s.best))
				check("prune", o.prune(n, &keep, s.best))
			}
			v := n.free[r.IntN(len(n.free))]
			keep[v], parent = 1<<key[v], n
			check("narrow", n.narrow(&keep, v, slices.Index(n.domains[v], key[v]), s.best))
		}
	})
}
