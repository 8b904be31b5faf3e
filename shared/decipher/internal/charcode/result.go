package charcode

import (
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
)

// A Result is a repaired text.
type Result struct {
	Plaintext, Language string
	// Fonts are those that some of the text is in, the most used first. Clear text has one if it has garbled symbols.
	Fonts []*Font
	// Stretches divide all the text.
	Stretches []Stretch
	// Cells is the input beside the plaintext. A cell's Mark is "unsure", or the Kind of a stretch that has no font.
	Cells []read.Cell
	// Key has all the fonts, to be saved.
	Key *Key
	// Cost is that of an excerpt of the plaintext, scaled to the whole.
	Cost ngram.Cost
	// Length counts the symbols. Of those, Unread are in no font, and Unknown have no glyph in theirs.
	Length, Unread, Unknown int
	// Unsure counts the characters that may be wrong. Of those, UnsureDigits are digits, and
	// HiddenLetters and HiddenMarks are guesses at what white space or U+FFFD hides.
	Unsure, UnsureDigits, HiddenLetters, HiddenMarks int
	// RivalledDigits counts the other digits that may be wrong, because they may be in another of the fonts.
	RivalledDigits int
	// Guessed says that the text reads in no language, so that its offset is a guess.
	Guessed bool

	// repairs says that the plaintext is an answer, and not just the input again.
	repairs bool
}

// A Font is the key of some of a text.
type Font struct {
	// Key has the text of each symbol that occurs, and Unsure lists those that may be wrong.
	Key    map[string]string
	Unsure []string
	// Clear says that all other symbols show themselves, and Ordered that the codes follow the alphabet.
	Clear, Ordered bool
	// Offset, if not nil, is what each ASCII character's code is more than its own.
	Offset *int
	length int
}

// A Stretch is text in one font.
type Stretch struct {
	// Kind is stretch.OwnKey if there is a Font, and else stretch.Clear or stretch.Unread.
	Kind string
	Font *Font
	// Line counts from 1, in the plaintext.
	Line            int
	Text, Plaintext string
}

// Unsure is the mark of a cell that may be wrong.
const Unsure = "unsure"

// A piece is a run of one owner's symbols, or part of a long one, with its glyphs.
type piece struct {
	// reader is the font that gives the glyphs. For unread text it is a guess, or unread.
	owner, reader owner
	start         int // in the document
	text          []id
	cells         []cell
}

// decodeAll cuts the document into pieces, and decodes them on all cores.
func (s *search) decodeAll(owners []owner, counts [][]int) (pieces []piece) {
	// A long text gets a narrower beam, since its gaps would take too long.
	const longest, long = 8000, 100_000
	for start, end := range runs(owners) {
		reader := owners[start]
		if reader == unread {
			reader = s.guessFont(owners, start, end)
		}
		for start < end {
			stop := min(end, start+longest)
			if i := slices.Index(s.text[stop:min(end, stop+longest)], newline); i >= 0 {
				stop += i + 1
			}
			pieces, start = append(pieces, piece{owner: owners[start], reader: reader, start: start, text: s.text[start:stop]}), stop
		}
	}
	var decoders [unread + 1]decoder
	for o, f := range s.fonts {
		if decoders[o] = f.newDecoder(counts[o]); len(s.text) > long {
			decoders[o].beam, decoders[o].slack = 2, 6*ngram.Bit
		} else {
			decoders[o].beam, decoders[o].slack, decoders[o].byWords = 32, 17*ngram.Bit, f.losesLetters
		}
	}
	decoders[unread] = newClearFont(s.document, s.fonts[0].model).newDecoder(nil)
	kernel.AllThreads().Each(len(pieces), func(_, i int) { pieces[i].cells = decoders[pieces[i].reader].decode(pieces[i].text) })
	return pieces
}

// read makes the result, given each symbol's font.
func (s *search) read(owners []owner) *Result {
	allClear := !slices.ContainsFunc(s.symbols, func(sy symbol) bool { return sy.suspect && sy.count > 0 }) && 5*len(owned(s.text, owners, 0)) > 4*len(owners)
	s.keepAsTyped(owners)
	s.keepMapped(owners)
	counts := s.countsByOwner(owners)
	r := &Result{Language: s.fonts[0].model.Name, Length: len(s.text), Guessed: s.guessed, Key: &Key{Language: s.fonts[0].model.Name}}
	var described [unread + 1]*Font
	for o, f := range s.fonts {
		f.matchApostrophe(counts[o])
		if font := f.describe(counts[o]); len(font.Key) > 0 {
			described[o], r.Fonts = font, append(r.Fonts, font)
			r.repairs = r.repairs || !f.clear || f.restoresTypography(counts[o])
		}
	}
	sortBy(r.Fonts, func(f *Font) int { return -f.length })
	if len(r.Fonts) == 0 && allClear && s.Key != nil { // a clear page of the key's document
		described[0] = s.fonts[0].describe(counts[0])
		r.Fonts, r.repairs = described[:1], true
	}

	w := writer{Result: r, search: s, rivalled: s.rivalledDigits(owners, counts)}
	pieces := s.decodeAll(owners, counts)
	for len(pieces) > 0 {
		o, start, line := pieces[0].owner, w.plain.Len(), w.lines+1
		var typed strings.Builder
		for ; len(pieces) > 0 && pieces[0].owner == o; pieces = pieces[1:] {
			w.write(pieces[0], &typed)
		}
		st := Stretch{Kind: stretch.OwnKey, Font: described[o], Line: line, Text: typed.String(), Plaintext: w.plain.String()[start:]}
		if o == unread {
			st.Kind = stretch.Unread
		} else if st.Font == nil {
			st.Kind = stretch.Clear
		}
		r.Stretches = append(r.Stretches, st)
	}
	r.Plaintext = w.plain.String()
	for o, f := range s.fonts {
		own := owned(s.text, owners, owner(o))
		if sample := s.excerpt(own, fitSize); len(sample) > 0 {
			r.Cost += ngram.Cost(int64(f.skimCost(sample)) * int64(len(own)) / int64(len(sample)))
		}
		if described[o] != nil && len(described[o].Key) > 0 || len(f.given)+len(f.guesses) > 0 {
			r.Key.add(f, counts[o], w.examples[o])
		}
	}
	return r
}

// countsByOwner returns how often each symbol occurs in each owner's text.
func (s *search) countsByOwner(owners []owner) [][]int {
	counts := make([][]int, unread+1)
	for o := range counts {
		counts[o] = make([]int, len(s.symbols))
	}
	for i, symbol := range s.text {
		counts[owners[i]][symbol]++
	}
	return counts
}

// keepMapped gives the clear font the plain characters in the text of a font whose codes never come out as such.
// The extractor has found those in a Unicode map, as it may for a number in a sentence.
func (s *search) keepMapped(owners []owner) {
	var hasNoPlainCodes [unread + 1]bool
	for o, counts := range s.countsByOwner(owners)[:len(s.fonts)] {
		hasNoPlainCodes[o] = o != 0 && s.hasNoPlainCodes(counts)
	}
	for i, symbol := range s.text {
		if !hasNoPlainCodes[owners[i]] {
			continue
		}
		_, given := s.fonts[owners[i]].given[symbol]
		if !given && (s.isPlain(symbol) || symbol == blank && i > 0 && s.isPlain(s.text[i-1])) {
			owners[i] = 0
		}
	}
}

// keepAsTyped gives the clear font the unread runs that nothing suggests are garbled, such as an address or a formula.
func (s *search) keepAsTyped(owners []owner) {
	printable := false // whether some font has codes that look like clear text
	for i, symbol := range s.text {
		printable = printable || owners[i] != 0 && owners[i] != unread && s.symbols[symbol].literal > typography.Space
	}
	for start, end := range runs(owners) {
		text := s.text[start:end]
		if owners[start] != unread || slices.ContainsFunc(text, func(symbol id) bool { return s.symbols[symbol].suspect }) {
			continue
		}
		if !printable || !slices.ContainsFunc(text, func(symbol id) bool { return !symbol.isWhiteSpace() }) {
			clear(owners[start:end])
		}
	}
}

// matchApostrophe makes the apostrophe, whose shape no text can show, curly if the quotation marks are.
func (f *font) matchApostrophe(counts []int) {
	straight, curly := typography.ASCII('\''), typography.Of("’")
	if len(f.unused(counts, 1, glyphsOf("“’"))) != 1 || len(f.unused(counts, 1, []glyph{curly})) == 0 {
		return
	}
	for s, g := range f.key {
		if g == straight && f.unsure[s] {
			f.key[s] = curly
		}
	}
}

// restoresTypography reports whether some symbol was given, or is a ligature, an accented letter or the like.
// A guess at a mark does not count for a control character, which may be just that.
func (f *font) restoresTypography(counts []int) bool {
	for s, g := range f.key {
		_, given := f.given[id(s)]
		restored := f.isFree(id(s)) && g != typography.Other && !g.IsASCII() && (g.IsLetter() || !f.unsure[s] || f.symbols[s].spelt)
		if counts[s] > 0 && (given || restored) {
			return true
		}
	}
	return false
}

// textOf returns what the font makes of a symbol, or "" if it has no glyph for it.
func (f *font) textOf(s id) string {
	if text, ok := f.given[s]; ok {
		return text
	}
	if !f.isFree(s) || f.key[s] == typography.Other {
		return ""
	}
	return f.key[s].String()
}

func (f *font) describe(counts []int) *Font {
	d := &Font{Key: map[string]string{}, Unsure: []string{}, Clear: f.clear, Ordered: newPrior(f.in(f.model), counts).isOrdered()}
	if f.hasOffset && !f.clear {
		d.Offset = &f.offset
	}
	for s, n := range counts {
		d.length += n
		text, name := f.textOf(id(s)), f.symbols[s].name
		if n == 0 || id(s) <= blank && f.hasOffset && !f.mostlyCode[s] {
			continue
		}
		if text != "" {
			d.Key[name] = text
		}
		if f.isFree(id(s)) && (text != "" && f.unsure[s] || text == "" && !id(s).isWhiteSpace()) {
			d.Unsure = append(d.Unsure, name)
		}
	}
	slices.Sort(d.Unsure)
	return d
}
