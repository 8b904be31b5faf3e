package substitution

import (
	"math/bits"
	"slices"

	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// A pattern is what a cipher word shows of its letters: which are alike, and which are given.
type pattern struct {
	fresh   []int    // the places at which a free symbol first occurs
	repeats [][2]int // a place, and the earlier one with the same symbol
	given   [][2]int // a place, and its letter
	space   uint8
}

func newPattern(c *score.Scorer, word []int32) *pattern {
	p := &pattern{space: c.Space}
	for at, symbol := range word[:min(len(word), ngram.MaxWordLength)] {
		switch first := slices.Index(word, symbol); {
		case first < at:
			p.repeats = append(p.repeats, [2]int{at, first})
		case int(symbol) >= c.Free:
			p.given = append(p.given, [2]int{at, int(c.Given[int(symbol)-c.Free])})
		default:
			p.fresh = append(p.fresh, at)
		}
	}
	return p
}

// among returns a bit for each word of list, which is set if the word fits, and how many do.
func (p *pattern) among(list ngram.List) (fitting []uint64, n int) {
	fitting = make([]uint64, (len(list.Words)+63)/64)
	for i := range list.Words {
		var bit uint64
		if p.fits(list.Spelling(i)) {
			bit = 1
		}
		fitting[i/64] |= bit << (i % 64)
		n += int(bit)
	}
	return fitting, n
}

// fits takes a spelling of the word's length. It is tried on much of the lexicon, so it has few branches to mispredict.
func (p *pattern) fits(spelling []uint8) bool {
	for _, r := range p.repeats {
		if spelling[r[0]] != spelling[r[1]] {
			return false
		}
	}
	for _, g := range p.given {
		if int(spelling[g[0]]) != g[1] {
			return false
		}
	}
	used := uint64(1) << (p.space & 63)
	for _, at := range p.fresh {
		used |= 1 << (spelling[at] & 63)
	}
	return bits.OnesCount64(used) == len(p.fresh)+1
}
