package charcode

import (
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

// A search finds the fonts of a document, one after another.
type search struct {
	*document
	Problem
	// models has the languages that have been loaded, by their place in Problem.Languages. One that cannot be is nil.
	models map[int]*typography.Model
	tables map[*typography.Model]*trigrams
	// fonts starts with the clear font. All have one model, which may change until languageKnown.
	fonts         []*font
	languageKnown bool
	// annealed has the least cost that annealing has reached on the current window, with and without
	// lost letters. inPart says that the window is a short one from a longer text.
	annealed map[bool]ngram.Cost
	inPart   bool
	// fitted says that the fonts have been fitted to the text, as those from a key file have not at first.
	fitted bool
	// guessed says that the text reads in no language, and that its one font is from guessOffset.
	guessed bool
}

func (s *search) model(language int) *typography.Model {
	if _, ok := s.models[language]; !ok {
		if s.models[language] = nil; !s.Expired() || language == 0 {
			if model := s.Load(s.Languages[language]); model != nil {
				s.models[language] = typography.New(model)
			}
		}
	}
	return s.models[language]
}

func (s *search) setLanguage(model *typography.Model) {
	for _, f := range s.fonts {
		f.model = model
	}
	s.languageKnown = true
}

// The sizes, in symbols, of the excerpts in which fonts are looked for, and on which a key is fitted.
const searchSize, fitSize = 12_000, 2500

// run returns the owner of each symbol of the document.
func (s *search) run() []owner {
	const mostPasses, fewestMissed = 3, 300
	text := s.excerpt(s.text, searchSize)
	if !s.languageKnown && !s.OffsetOnly {
		s.guessLanguage(text)
	}
	s.discover(text)
	owners := s.divide(s.text)
	// An excerpt may have missed a font, or have had too little of it.
	for pass := 1; pass < mostPasses && len(text) != len(s.text) && len(s.fonts) > 1; pass++ {
		known, rest := len(s.fonts), owned(s.text, owners, unread)
		if len(rest) < max(fewestMissed, len(s.text)/500) {
			break
		}
		text = slices.Concat(text, []id{cut}, s.excerpt(rest, searchSize))
		if s.discover(text); len(s.fonts) == known {
			break
		}
		owners = s.divide(s.text)
	}
	s.disownRestarts(owners)
	if len(s.fonts) == 1 && !s.OffsetOnly {
		if f := s.guessOffset(s.text); f != nil {
			s.fonts, s.guessed = append(s.fonts, f), true
			f.unsure = slices.Repeat([]bool{true}, len(f.unsure))
			return slices.Repeat([]owner{1}, len(s.text))
		}
	}
	return owners
}

// discover adds fonts until none is found that reads what is left of text.
func (s *search) discover(text []id) {
	owners := s.divide(text)
	if len(s.fonts) > 1 && !s.fitted {
		owners = s.settle(text, owners)
	}
	for len(s.fonts) < mostFonts && !s.Expired() {
		found := s.findFont(owned(text, owners, unread))
		if found == nil || len(s.fonts) > 1 && !s.pays(found, text) {
			break
		}
		s.fonts = append(s.fonts, found.font)
		s.setLanguage(found.model)
		owners = s.settle(text, s.divide(text))
	}
	s.fitClear(s.excerpt(owned(text, owners, 0), fitSize))
}

// pays reports whether a further font saves more on text than its key costs. Scraps that no font reads can be made to read under some key.
func (s *search) pays(c *candidate, text []id) bool {
	_, without := segmentWithCost(s.fonts, text)
	_, with := segmentWithCost(append(slices.Clone(s.fonts), c.font), text)
	return without-with > int(c.keyCost)
}

// settle fits each garbled font to its part of text, and divides that again, until little changes.
func (s *search) settle(text []id, owners []owner) []owner {
	const mostRounds = 3
	s.fitted = true
	for round := 1; ; round++ {
		for o, f := range s.fonts[1:] {
			own := s.excerpt(owned(text, owners, owner(o+1)), fitSize)
			if round == 1 && !f.hasOffset && (f.losesLetters || f.mostlyCode[newline]) {
				f.fit(own, 1, nil).refitBesideGaps()
			}
			if f.fit(own, 4, nil).markUnsure(); round == 1 {
				s.absorb(owner(o+1), text, owners)
			}
		}
		before := owners
		if owners = s.divide(text); round == mostRounds || s.Expired() || slices.Equal(owners, before) && (round > 1 || !slices.Contains(owners, unread)) {
			return owners
		}
	}
}

// absorb tries what is unread as a font's too, and some of its symbols as digits. A table of numbers is in symbols that
// the font's prose has hardly met, and a number whose digits all have letters gains nothing from a change of one.
func (s *search) absorb(o owner, text []id, owners []owner) {
	own, both := owned(text, owners, o), owned(text, owners, o, unread)
	if len(both) > 3*len(own) {
		both = own
	}
	grown, counts := len(both) > len(own), s.counts(own)
	both = s.excerpt(both, fitSize)
	cost := func(f *font) int {
		_, cost := segmentWithCost([]*font{f}, both)
		return cost + int(newPrior(f, s.counts(both)).cost())
	}
	for _, asDigits := range []bool{false, true} {
		old := s.fonts[o]
		f := old.in(old.model)
		if asDigits && (f.hasOffset || !f.guessDigits(both)) || !asDigits && !grown {
			continue
		}
		f.fit(both, 3, func(symbol id) bool {
			return f.key[symbol].IsLetter() && !f.unsure[symbol] && 100*counts[symbol] > len(own)
		}).markUnsure()
		if cost(f) < cost(old) {
			s.fonts[o] = f
		}
	}
}

// guessLanguage looks for the language of a text that may be mostly clear, or another's words would be taken for garbled.
func (s *search) guessLanguage(text []id) {
	const mostPercent = 140 // of the cost of symbols that mean nothing; one language under another's model stays below it
	f := s.fonts[0]
	text = s.excerpt(text, fitSize/2)
	if 100*f.skimCost(text) > mostPercent*chanceCost(text) {
		return
	}
	f.model = s.bestLanguage(f, text)
	s.fitClear(owned(text, segment(s.fonts, text), 0))
}

// fitClear finds the glyphs of the suspect symbols in text that is otherwise clear.
func (s *search) fitClear(text []id) {
	f := s.fonts[0]
	suspect := len(text) - len(slices.DeleteFunc(slices.Clone(text), f.isFree))
	if suspect == 0 || 4*suspect > len(text) {
		return
	}
	f.fit(text, 4, nil).markUnsure()
	// A symbol that is in no word may be a bullet, or a sign that has no glyph here.
	for symbol, g := range f.key {
		if f.isFree(id(symbol)) && f.unsure[symbol] && (g.IsASCII() || strings.Contains("•·§°©®±×€£…", g.String())) {
			f.key[symbol] = typography.Other
		}
	}
}

// bestLanguage returns the model under which a font's key reads text best, or the first under which it reads well.
func (s *search) bestLanguage(f *font, text []id) *typography.Model {
	best, least, chance := f.model, f.skimCost(text), chanceCost(text)
	for language := range s.Languages {
		if 100*least <= wellPercent*chance {
			break
		}
		if model := s.model(language); model != nil {
			if cost := f.in(model).skimCost(text); cost < least {
				best, least = model, cost
			}
		}
	}
	return best
}
