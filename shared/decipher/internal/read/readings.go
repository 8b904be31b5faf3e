package read

import (
	"iter"
	"slices"
	"strings"

	"lmcipher/shared/ngram"
)

// A kind is what a reading takes for symbols. Their order matters: the letters come
// first, and those from numbers on are tokens, which separators set apart.
type kind int

const (
	ownLetters kind = iota // those of the alphabet; accented ones are given
	anyLetters
	unpunctuated // all but the punctuation that behaves as such
	everything
	digitPairs
	numbers
	words
)

var kindNames = [...]string{
	ownLetters: "letters", anyLetters: "letters, accented ones too", unpunctuated: "all characters but punctuation",
	everything: "all characters", digitPairs: "pairs of digits", numbers: "numbers", words: "groups of characters",
}

// A spacing is what a reading makes of blank space.
type spacing int

const (
	spaced  spacing = iota
	wrapped         // but the end of a line means nothing
	unspaced
)

// A style is all the choices that make a reading.
type style struct {
	kind        kind
	cased       bool // capitals are symbols of their own
	spacing     spacing
	spaceSymbol string // a symbol that stands for the space
	marks       string // for unpunctuated, the characters that are no symbols
	flag        bool   // the text is like a CTF flag, so digits and @ may be letters
	signs       bool   // for words, they are made of punctuation, as Morse is
	likely      bool
}

func (s style) String() string {
	name := kindNames[s.kind]
	if s.cased {
		name += ", upper and lower case being different symbols"
	}
	switch {
	case s.spaceSymbol != "":
		return name + ", with " + s.spaceSymbol + " for the space"
	case s.spacing == wrapped:
		return name + ", with word breaks, and lines joined"
	case s.spacing == unspaced:
		return name + ", without word breaks"
	}
	return name + ", with word breaks"
}

// Readings yields the plausible readings of a clean text. homophonic says that a
// letter may have many symbols. The unlikely come last, but for one in which
// a symbol is the space: that follows the reading that it is made from.
func Readings(text string, a *ngram.Alphabet, homophonic bool) iter.Seq[*Reading] {
	return func(yield func(*Reading) bool) {
		seen := map[uint64]bool{} // by a hash of Text, since a long puzzle's readings are large
		offer := func(r *Reading) bool {
			hash := uint64(0)
			for _, entry := range r.Text {
				hash = (hash ^ hash>>29 ^ uint64(uint32(entry)) + 1) * 0x9E3779B97F4A7C15
			}
			if len(r.Symbols) == 0 || seen[hash] {
				return true
			}
			seen[hash] = true
			return yield(r)
		}
		c := countCharacters(text, a)
		for _, s := range c.styles(homophonic) {
			r := parse(text, a, s)
			plain := s.kind == ownLetters && s.likely && s.spacing != unspaced && !s.flag && !homophonic
			if r.StrayMarks = plain && c.strayMarks(); !offer(r) {
				return
			}
			for _, marks := range [...]string{c.marks(" "), marksBesideKeyboard} {
				if !plain || strings.IndexFunc(c.sample, func(r rune) bool { return isSign(r) && !strings.ContainsRune(marks, r) }) < 0 {
					continue
				}
				rival := parse(text, a, style{kind: unpunctuated, marks: marks + "0123456789", cased: s.cased, spacing: s.spacing, likely: true})
				// A comma that ends a word may be a letter in one place and a comma in another.
				for i, symbol := range rival.Symbols {
					rival.Symbols[i].Doubtful = strings.Contains(",;.", symbol.Name) && strings.Contains(c.sample, symbol.Name+" ")
				}
				if rival.MarksAsSymbols = true; !offer(rival) {
					return
				}
			}
			if s.spaceSymbol = r.findSpaceSymbol(); s.spaceSymbol != "" && s.likely && !homophonic {
				s.likely, s.spacing = false, unspaced
				if s.kind == everything {
					s.kind, s.marks = unpunctuated, c.marks(s.spaceSymbol)
				}
				if !offer(parse(text, a, s)) {
					return
				}
			}
		}
	}
}

// Apply reads another text in the same way.
func (r *Reading) Apply(text string) *Reading { return parse(text, r.alphabet, r.style) }

func parse(text string, a *ngram.Alphabet, s style) *Reading {
	r := &Reading{alphabet: a, style: s, source: text, numbers: map[string]int32{}, Unlikely: !s.likely, Cased: s.cased}
	if s.kind >= numbers {
		r.readTokens()
	} else {
		r.readCharacters()
	}
	r.SymbolForSpace = s.spaceSymbol != ""
	r.Name, r.Spaced = r.style.String(), r.style.spacing != unspaced || r.SymbolForSpace
	r.placeSymbols()
	return r
}

// findSpaceSymbol returns the symbol of an unspaced puzzle that behaves as a space does,
// if any: it is common, hardly ever doubled, and seldom far away.
func (r *Reading) findSpaceSymbol() string {
	// Spaces are about 18% of prose, so half of that is the least share. Each occurrence that
	// makes an empty word, or one of over longWord letters, cancels five others.
	const shortest, leastShare, longWord = 10, 0.09, 16
	if r.Spaced || len(r.Text) < shortest || len(r.Symbols) == 0 {
		return ""
	}
	counts, last := make([]int, len(r.Symbols)), make([]int, len(r.Symbols))
	for i, entry := range r.Text {
		if entry >= 0 {
			counts[entry]++
			if i-last[entry] <= 1 || i-last[entry] > longWord {
				counts[entry] -= 5
			}
			last[entry] = i
		}
	}
	most := slices.Max(counts)
	if float64(most) < leastShare*float64(len(r.Text)) {
		return ""
	}
	return r.Symbols[slices.Index(counts, most)].Name
}

// AsLetters returns the readings of a text whose letters stand for themselves: with
// word breaks if it may have them, and without.
func AsLetters(text string, a *ngram.Alphabet) (all []*Reading) {
	c := countCharacters(text, a)
	for _, spacing := range c.spacings(ownLetters, false) {
		if spacing == unspaced || !c.unspaced(ownLetters) {
			all = append(all, parse(text, a, style{spacing: spacing, likely: true}))
		}
	}
	return all
}
