package keyprior

import "slices"

// chain looks for a K3 alphabet behind key, whatever its keyword. In K3 a
// letter's cipher letter stands a fixed way further on, so placing one letter
// places a chain of them. The search fills in the tail from its end, and keeps
// the longest.
func (pr *Prior) chain(r *keyAlphabet, key []uint8) (keys [][]uint8) {
	c := chains{n: r.n, later: slices.Repeat([]uint8{Unseen}, r.n), earlier: slices.Repeat([]uint8{Unseen}, r.n), steps: 2_000_000}
	for symbol, cipher := range r.places {
		plain := r.in[key[symbol]]
		if plain == Unseen {
			return nil
		}
		c.later[plain], c.earlier[cipher] = cipher, plain
	}
	for c.shift = 1; c.shift < r.n; c.shift++ {
		var empty layout
		for i := range empty.alphabet {
			empty.alphabet[i] = Unseen
		}
		c.fill(empty, r.n-1, uint8(r.n))
	}
	if c.length < r.n-longestKeyword {
		return nil
	}
	alphabet := c.best.alphabet[:r.n]
	k := fromAlphabet(K3, alphabet, c.bestShift)
	k.Keyword = r.spell(alphabet[:r.n-c.length])
	for symbol, cipher := range r.places {
		k.Plain[cipher] = r.in[key[symbol]]
	}
	return pr.remember(r, k, pr.share(K3)*keywordLength(r.n-c.length)*factorial[c.length]/factorial[r.n]/float64(r.n))
}

// chains is the state of the search for a K3 alphabet.
type chains struct {
	n, shift       int
	later, earlier []uint8 // the letter that stands shift places after, or before, each
	steps          int     // that the search may still take

	best              layout
	bestShift, length int
}

// A layout is a keyed alphabet with gaps, and the set of its letters.
type layout struct {
	alphabet [64]uint8
	used     uint64
}

// fill fills the places from at down with letters before below.
func (c *chains) fill(l layout, at int, below uint8) {
	if length := c.n - 1 - at; length > c.length {
		c.best, c.bestShift, c.length = l, c.shift, length
	}
	// Every letter of the tail still to come must be before this one.
	for letter := int(below) - 1; at > 0 && letter >= 0 && c.n-at+letter > c.length && c.steps > 0; letter-- {
		c.steps--
		if next := l; c.place(&next, at, uint8(letter)) {
			c.fill(next, at-1, uint8(letter))
		}
	}
}

func (c *chains) place(l *layout, at int, letter uint8) bool {
	if letter == Unseen || l.alphabet[at] == letter {
		return true
	}
	if l.alphabet[at] != Unseen || l.used>>letter&1 != 0 {
		return false
	}
	l.alphabet[at], l.used = letter, l.used|1<<letter
	return c.place(l, (at+c.shift)%c.n, c.later[letter]) && c.place(l, (at+c.n-c.shift)%c.n, c.earlier[letter])
}
