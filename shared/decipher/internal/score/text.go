package score

import (
	"slices"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// gap is an entry of a Scorer's text where some of the puzzle was left out.
const gap = read.Apostrophe

// setText copies ranges of a reading, and turns its given letters and apostrophes into symbols.
func (s *Scorer) setText(r *read.Reading, ranges [][2]int) {
	for i, part := range ranges {
		if i > 0 {
			s.Text, s.capitals = append(s.Text, gap), append(s.capitals, false)
		}
		for at, entry := range r.Text[part[0]:part[1]] {
			switch {
			case entry >= 0:
				s.Counts[entry]++
			case entry == read.Apostrophe:
				entry = s.symbolFor(s.Space)
			case read.IsLetter(entry):
				entry = s.symbolFor(read.Letter(entry, nil))
			}
			s.Text, s.capitals = append(s.Text, entry), append(s.capitals, r.IsCapital(part[0]+at))
		}
	}
}

func (s *Scorer) symbolFor(letter uint8) int32 {
	if !slices.Contains(s.Given, letter) {
		s.Given = append(s.Given, letter)
	}
	return int32(s.Free + slices.Index(s.Given, letter))
}

func (s *Scorer) isApostrophe(entry int32) bool {
	return int(entry) >= s.Free && s.Given[int(entry)-s.Free] == s.Space
}

// WithGiven returns a key that has a letter for every entry of text that is not negative.
func (s *Scorer) WithGiven(key []uint8) []uint8 { return slices.Concat(key[:s.Free], s.Given) }

// runs returns the stretches of text between its gaps, as the letter model sees
// them: with no apostrophes, and with a space at each end of every word.
func (s *Scorer) runs() (runs [][]int32) {
	var space []int32
	if s.Spaced {
		space = []int32{s.symbolFor(s.Space)}
	}
	run := slices.Clone(space)
	for i := 0; i <= len(s.Text); i++ {
		ends := i == len(s.Text) || s.Text[i] == gap
		if ends || s.Text[i] < 0 {
			if s.Spaced && run[len(run)-1] != space[0] {
				run = append(run, space...)
			}
		} else if !s.isApostrophe(s.Text[i]) {
			run = append(run, s.Text[i])
		}
		if ends {
			runs, run = append(runs, run), slices.Clone(space)
		}
	}
	return runs
}

// excerpt picks the ranges of a puzzle to search: all of a short one. A few hundred
// letters settle the common symbols of a long one, and a few places each of the rest.
func excerpt(r *read.Reading, enough int) [][2]int {
	// The excerpt is this many evenly spread ranges, and then up to this many places
	// for each symbol, with so many entries on either side.
	const stretches, places, around = 5, 8, 12
	n := len(r.Text)
	if n <= 2*enough {
		return [][2]int{{0, n}}
	}
	var ranges [][2]int
	seen := make([]int, len(r.Symbols))
	take := func(from, to int) {
		from, to = max(from, 0), min(to, n)
		inWord := func(i int) bool { return r.Spaced && (read.IsLetter(r.Text[i]) || r.Text[i] == read.Apostrophe) }
		for least := max(0, from-ngram.MaxWordLength); from > least && inWord(from-1); {
			from--
		}
		for most := min(n, to+ngram.MaxWordLength); to < most && inWord(to); {
			to++
		}
		for _, entry := range r.Text[from:to] {
			if entry >= 0 {
				seen[entry]++
			}
		}
		ranges = append(ranges, [2]int{from, to})
	}
	for i := range stretches {
		take(i*n/stretches, i*n/stretches+enough/stretches)
	}
	for i, entry := range r.Text {
		if entry < 0 {
			continue
		}
		wanted := seen[entry] == 0 || seen[entry] < places && len(ranges) < stretches+enough/2
		if wanted && !slices.ContainsFunc(ranges, func(part [2]int) bool { return part[0] <= i && i < part[1] }) {
			take(i-around, i+around)
		}
	}
	return ranges
}
