package substitution

import (
	"bytes"
	"slices"

	"lmcipher/shared/decipher/internal/family"
)

// Climb scores the keys that differ from c's by one letter or one swap, and
// are not far worse. It returns the best of them, or c.
func (s *search) Climb(c *family.Candidate) *family.Candidate {
	if c.Climbed {
		return c
	}
	c.Climbed = true
	key, best, add := slices.Clone(c.Key), c, s.AddNear(c)
	try := func() {
		if next := add(key); next != nil && next.Cost() < best.Cost() {
			best = next
		}
	}
	for symbol, old := range c.Key {
		for letter := uint8(0); letter < s.Scorer.Space && !s.Expired(); letter++ {
			other := bytes.IndexByte(c.Key, letter)
			key[symbol] = letter
			if other < 0 {
				try()
			} else if other > symbol {
				key[other] = old
				try()
				key[other] = letter
			}
		}
		key[symbol] = old
	}
	return best
}

// climbBest climbs from each of the n best candidates, until none gets better.
func (s *search) climbBest(n int) {
	const mostSteps = 30 // a bound on the time; a climb seldom takes more than a few
	ranked := s.Candidates()
	for _, c := range slices.Clone(ranked[:min(n, len(ranked))]) {
		for step := 0; step < mostSteps && !c.Climbed; step++ {
			c = s.Climb(c)
		}
	}
}
