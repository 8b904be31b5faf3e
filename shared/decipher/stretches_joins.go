package decipher

import (
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/stretch"
)

// settleJoins corrects the ends of the stretches that have keys of their own. They were found
// word by word under one key, and with both keys known they can be placed to the letter.
// Letters on the wrong side may have distorted either key, so if an end moves, both sides are solved again.
func (s *solver) settleJoins(a *attempt, misfits []stretch.Misfit) *attempt {
	const mostMoves = 3 // each of a few words
	moved, unsure := a.placeJoins(misfits)
	if a.unsureJoins = unsure; slices.Equal(moved, misfits) || s.expired() {
		return a
	}
	for range mostMoves - 1 {
		moved, _ = a.placeJoins(moved)
	}
	next, err := s.explore(a.split.Without(moved).Cipher(), a.Model, true)
	if err != nil || !next.bySymbol() || next.verdict() != Solved {
		return a
	}
	next.misfitsIn(a.split) // gives it all of the text
	if s.classifyAll(next, moved); next.incomplete() {
		return a
	}
	_, next.unsureJoins = next.placeJoins(moved)
	return next
}

// placeJoins returns the attempt's misfits with their ends where the keys on either side
// read best, and the offsets of the present ends that are not surely right.
func (a *attempt) placeJoins(misfits []stretch.Misfit) (moved []stretch.Misfit, unsure []int) {
	text, moved := a.split.Text, slices.Clone(misfits)
	side := func(a *attempt) stretch.Side {
		return stretch.Side{Model: a.Model, Key: a.describe(a.Best()).Key, Spaced: a.Reading.Spaced}
	}
	// place looks at the join at byte at, between two ciphers that fill text[from:to].
	place := func(from, at, to int, left, right *attempt) (start int, changed bool) {
		if !left.bySymbol() || !right.bySymbol() || strings.TrimSpace(text[from:at]) == "" || strings.TrimSpace(text[at:to]) == "" {
			return at, false
		}
		start, sure := stretch.PlaceJoin(text[from:to], at-from, side(left), side(right))
		start += from
		changed = strings.ContainsFunc(text[min(at, start):max(at, start)], unicode.IsLetter)
		if changed || !sure {
			unsure = append(unsure, at)
		}
		return start, changed
	}
	for i, st := range a.stretches {
		if st.own == nil {
			continue
		}
		from, to := a.mainTextAround(moved, i)
		if start, changed := place(from, moved[i].Start, moved[i].End, a, st.own); changed {
			moved[i].Start = start
		}
		if start, changed := place(moved[i].Start, moved[i].End, to, st.own, a); changed {
			moved[i].End = len(strings.TrimRightFunc(text[:start], unicode.IsSpace))
		}
	}
	return moved, unsure
}

// mainTextAround returns how far the text under the attempt's own key reaches on each side of misfit i.
func (a *attempt) mainTextAround(misfits []stretch.Misfit, i int) (from, to int) {
	to = len(a.split.Text)
	if i > 0 {
		from = misfits[i-1].End
	}
	if i+1 < len(misfits) {
		to = misfits[i+1].Start
	}
	m := misfits[i]
	for _, p := range a.split.Pieces {
		if p.Excluded && p.Start < m.Start {
			from = max(from, min(p.End, m.Start))
		}
		if p.Excluded && p.End > m.End {
			to = min(to, max(p.Start, m.End))
		}
	}
	return from, to
}

// joinNotes tells of the first join that is not sure, in the attempt's text or in that of a stretch.
func (a *attempt) joinNotes() []Note {
	const shown = 15 // bytes on each side
	if len(a.unsureJoins) > 0 {
		around := wholeWords(a.split.Text, max(0, a.unsureJoins[0]-shown), 2*shown)
		return []Note{{Text: "the key changes somewhere in " + quote(around) + ", and the letters there may be under the wrong one"}}
	}
	for _, st := range a.stretches {
		if st.own != nil && st.own.joinNotes() != nil {
			return st.own.joinNotes()
		}
	}
	return nil
}
