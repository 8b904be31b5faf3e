package charcode

import (
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// This file finds fonts for text that is not prose, which the language model takes for a wrong key's.

// divide returns the likeliest font of each symbol of text. Unlike segment, it also gives
// a font whose key is settled the capitals and numbers that would otherwise be unread.
func (s *search) divide(text []id) []owner {
	owners := segment(s.fonts, text)
	for o, f := range s.fonts {
		if f.clear || !f.offsetSure && len(f.given) == 0 {
			continue
		}
		lower := f.withCapitalsAsLowerCase()
		for start, end := range runs(owners) {
			run := text[start:min(end, start+fitSize)]
			if owners[start] != unread || !f.knowsAll(text[start:end]) || slices.ContainsFunc(run, f.isLowerCase) {
				continue
			}
			// The first symbol is dear, since nothing predicts it.
			if int(lower.skimCost(run)) < unreadCost*(len(run)+2) {
				for i := start; i < end; i++ {
					owners[i] = owner(o)
				}
			}
		}
	}
	return owners
}

func (f *font) isLowerCase(s id) bool { return f.key[s].Kind() == typography.Lower }

func (f *font) withCapitalsAsLowerCase() *font {
	lower := f.in(f.model)
	for s, g := range f.key {
		if g.Kind() == typography.Capital {
			lower.key[s] = typography.Of(strings.ToLower(g.String()))
		}
	}
	return lower
}

// knowsAll reports whether the font has a text for each symbol, white space aside.
func (f *font) knowsAll(text []id) bool {
	return !slices.ContainsFunc(text, func(s id) bool {
		_, given := f.given[s]
		return s > carriageReturn && !given && f.key[s] == typography.Other
	})
}

// partsIntoWords reports whether the font's own code for the space is as common in text as spaces are.
func (f *font) partsIntoWords(text []id) bool {
	const longestWords = 12 // on average
	spaces := 0
	for _, s := range text {
		if f.key[s] == typography.Space {
			spaces++
		}
	}
	return longestWords*spaces >= len(text)
}

// mostGuessCost is what a symbol may cost, on average, under a font that is guessed for it:
// as much as names or another language do, and less than a wrong key's letters.
const mostGuessCost = 29 * ngram.Bit / 4

// guessFont returns the garbled font that reads an unread run best, or else unread. The font must be beside the run
// and read it tolerably. Or it must have all its symbols, and be from a key file or part it into words.
func (s *search) guessFont(owners []owner, start, end int) owner {
	text := s.text[start:min(end, start+fitSize)]
	best, least := unread, 0
	for o := owner(1); int(o) < len(s.fonts) && s.firstUseRun(text) == 0; o++ {
		f := s.fonts[o]
		beside := start > 0 && owners[start-1] == o || end < len(owners) && owners[end] == o
		fits := f.knowsAll(text) && (len(f.given) > 0 || f.offsetSure && f.partsIntoWords(text))
		if !beside && !fits {
			continue
		}
		if cost := int(f.skimCost(text)); (fits || cost < mostGuessCost*len(text)) && (best == unread || cost < least) {
			best, least = o, cost
		}
	}
	return best
}

// guessOffset returns a font for a text of which none reads, or nil. It is the offset that
// makes a common symbol the space and all the others ASCII, if that reads tolerably.
func (s *search) guessOffset(text []id) (best *font) {
	const commonest, fewest = 3, 40
	text = s.excerpt(text, fitSize)
	symbols, least := byCount(s.counts(text)), mostGuessCost*len(text)
	for _, space := range symbols[:min(len(symbols), commonest)] {
		if len(text) < fewest || !s.symbols[space].suspect {
			continue
		}
		f := newOffsetFont(s.document, s.fonts[0].model, s.symbols[space].code-' ', s.symbols[space].spelt)
		f.observe(text)
		if cost := int(f.skimCost(text)); cost < least && f.knowsAll(text) && f.partsIntoWords(text) {
			best, least = f, cost
		}
	}
	return best
}
