package ngram

import (
	"cmp"
	"iter"
	"math/bits"
	"slices"
)

// A gram is an n-gram, with its tokens packed into key from the top down.
type gram struct {
	key uint64
	// count is how often it occurs, and weight that count with each text weighted.
	count  int
	weight float64
}

// A counter counts n-grams. It is an open hash table: at a few hundred million
// updates, Go's map takes several times as long.
type counter struct {
	slots []gram
	used  int
}

func (t *counter) add(g gram) {
	if 4*t.used >= 3*len(t.slots) { // three quarters full
		old := t.slots
		t.slots, t.used = make([]gram, max(2*len(old), 1024)), 0
		for _, g := range old {
			if g.count > 0 {
				t.add(g)
			}
		}
	}
	mask := uint64(len(t.slots) - 1)
	// Fibonacci hashing: the multiplier is 2⁶⁴ over the golden ratio.
	for i := g.key * 0x9e3779b97f4a7c15 >> bits.LeadingZeros64(mask); ; i = (i + 1) & mask {
		if s := &t.slots[i]; s.count == 0 {
			*s, t.used = g, t.used+1
			return
		} else if s.key == g.key {
			s.count, s.weight = s.count+g.count, s.weight+g.weight
			return
		}
	}
}

// sorted returns the n-grams in order of key. The counter cannot be used again.
func (t *counter) sorted() []gram {
	grams := slices.DeleteFunc(t.slots, func(g gram) bool { return g.count == 0 })
	slices.SortFunc(grams, func(a, b gram) int { return cmp.Compare(a.key, b.key) })
	return grams
}

// contexts yields the runs of sorted grams that differ only in their last
// token, of width bits. With each comes its sum: the gram one token shorter.
func contexts(grams []gram, width int) iter.Seq2[gram, []gram] {
	return func(yield func(gram, []gram) bool) {
		for len(grams) > 0 {
			sum, n := gram{key: grams[0].key >> width}, 0
			for ; n < len(grams) && grams[n].key>>width == sum.key; n++ {
				sum.count, sum.weight = sum.count+grams[n].count, sum.weight+grams[n].weight
			}
			if !yield(sum, grams[:n]) {
				return
			}
			grams = grams[n:]
		}
	}
}

// shorten returns the grams without their last tokens.
func shorten(grams []gram, width int) (shorter []gram) {
	for sum := range contexts(grams, width) {
		shorter = append(shorter, sum)
	}
	return shorter
}
