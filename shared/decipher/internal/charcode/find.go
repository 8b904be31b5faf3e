package charcode

import (
	"math"
	"slices"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/ngram"
)

// A candidate is a font, and how well it reads the part of a window that it claims.
type candidate struct {
	*font
	claimed []id
	keyCost ngram.Cost
	verdict.Measure
}

// Limits on the cost of a text, as a percentage of that of symbols that mean nothing. Under the
// first, no other language reads it better. Over the second, a key is not taken for a font's.
const wellPercent, readablePercent = 68, 84

func (c *candidate) reads() bool {
	return c != nil && c.CostPercent <= readablePercent && c.Level() == verdict.Solved
}

func (c *candidate) readsWell() bool { return c.reads() && c.CostPercent <= wellPercent }

func better(a, b *candidate) *candidate {
	if a == nil || b != nil && b.Evidence > a.Evidence {
		return b
	}
	return a
}

// chanceCost is the cost of text as symbols that mean nothing: each is predicted by its count so far.
func chanceCost(text []id) ngram.Cost {
	const novelty = 12 // the weight of a new symbol
	counts, bits := map[id]float64{}, 0.0
	for i, s := range text {
		if s == cut {
			continue
		}
		if counts[s]++; counts[s] == 1 {
			bits += math.Log2(float64(i+novelty)/novelty) + float64(anyGlyphCost)/ngram.Bit
		} else {
			bits += math.Log2(float64(i+novelty) / (counts[s] - 1))
		}
	}
	return ngram.Cost(math.Round(bits * ngram.Bit))
}

// findFont returns a font that reads some of text, or nil.
func (s *search) findFont(text []id) *candidate {
	// Text in several fonts may be in just one for the length of a short window.
	const long, short, shortWindows, fewest = 1200, 260, 4, 6
	if len(text) < fewest {
		return nil
	}
	windows := [][]id{text[:min(len(text), long)]}
	for i := 0; i < shortWindows && len(text) > 3*short/2; i++ {
		start := (len(text) - short) * i / (shortWindows - 1)
		windows = append(windows, text[start:start+short])
	}
	var best *candidate
	first := s.fonts[0].model
	for i, window := range windows {
		s.annealed, s.inPart = map[bool]ngram.Cost{}, i > 0
		best = better(best, s.solve(window, first))
		for language := 0; language < len(s.Languages) && !s.languageKnown && !best.reads() && i == 0; language++ {
			if model := s.model(language); model != first {
				best = better(best, s.solve(window, model))
			}
		}
		if best.readsWell() || best.reads() && !s.languageKnown {
			break
		}
	}
	if best.reads() && !best.readsWell() && !s.languageKnown {
		if model := s.bestLanguage(best.font, best.claimed); model != best.model {
			if other := s.try(best.in(model), best.claimed); other.readsWell() {
				best = other
			} else {
				s.annealed, s.inPart = map[bool]ngram.Cost{}, false
				best = better(better(best, other), s.solve(windows[0], model))
			}
		}
	}
	if !best.reads() {
		return nil
	}
	return best
}

// solve returns the best key that it finds for a window in one language, or nil.
func (s *search) solve(window []id, model *typography.Model) (best *candidate) {
	// With fewer symbols than this, only an offset can be told from chance.
	const fewest = 50
	if model == nil || s.Expired() {
		return nil
	}
	s.Progress(model.Name)
	if f := s.bestOffset(window, model); f != nil {
		best = s.try(f, window)
	}
	counts := s.counts(window)
	if best.reads() && best.hasOffset || s.OffsetOnly || len(window) < fewest || !isUneven(counts, len(window)) {
		return best
	}
	if s.tables[model] == nil {
		s.tables[model] = newTrigrams(model.Model)
	}
	for _, losesLetters := range []bool{true, false} {
		if best.readsWell() || losesLetters && (!s.mayLoseCodes(counts) || 16*(counts[blank]+counts[newline]) < len(window) || s.inPart) {
			continue
		}
		// Fitting takes longer than annealing, so a language must anneal better than those before it.
		f, cost := anneal(s.document, model, s.tables[model], window, losesLetters)
		if least, ok := s.annealed[losesLetters]; ok && cost >= least {
			continue
		}
		s.annealed[losesLetters] = cost
		f.fit(window, 2, nil)
		if c := s.try(f, window); c != nil && len(c.claimed) >= fewest {
			best = better(best, c)
		}
	}
	return best
}

// isUneven reports whether some symbols are as much commoner than others as they are in language.
func isUneven(counts []int, length int) bool {
	const leastCoincidence, mostCoincidence = 0.03, 0.25 // prose in one font has about 0.07
	pairs := 0
	for _, n := range counts {
		pairs += n * (n - 1)
	}
	index := float64(pairs) / float64(length*(length-1))
	return leastCoincidence < index && index < mostCoincidence
}

// bestOffset returns the font with one offset that reads most of a window, or nil. It tries those that make a common symbol a common character.
func (s *search) bestOffset(window []id, model *typography.Model) (best *font) {
	const commonest, sample = 5, 400
	window = window[:min(len(window), sample)]
	counts := s.counts(window)
	symbols := slices.DeleteFunc(byCount(counts), func(symbol id) bool { return !s.isCode(symbol) || symbol == newline })
	tried, most := map[int]bool{}, 0
	for _, symbol := range symbols[:min(len(symbols), commonest)] {
		for _, c := range " eatinoEAT0" {
			offset, spelt := s.symbols[symbol].code-int(c), s.symbols[symbol].spelt
			if tried[offset] || offset == 0 && !spelt {
				continue
			}
			tried[offset] = true
			f := newOffsetFont(s.document, model, offset, spelt)
			f.observe(window)
			claimed := owned(window, segment([]*font{f}, window), 0)
			if saving := len(claimed)*unreadCost - int(f.skimCost(claimed)); saving > most {
				best, most = f, saving
			}
		}
	}
	return best
}

// try fits a font to the part of a window that it reads, and measures it there.
func (s *search) try(f *font, window []id) *candidate {
	const mostRounds = 4
	var c *candidate
	for range mostRounds {
		claimed := owned(window, segment([]*font{f}, window), 0)
		if len(claimed) == 0 || c != nil && (slices.Equal(claimed, c.claimed) || c.CostPercent > 100) || s.Expired() && c != nil {
			break
		}
		t := f.fit(claimed, 2, nil)
		c = &candidate{f, claimed, t.cost(), verdict.New(t.textCost(), t.cost(), chanceCost(claimed), len(claimed), false)}
	}
	return c
}
