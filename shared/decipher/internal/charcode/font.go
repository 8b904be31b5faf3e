package charcode

import (
	"maps"
	"slices"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/ngram"
)

type glyph = typography.Glyph

// A font is a key from a document's symbols to glyphs, and what is known of how its text was extracted.
type font struct {
	*document
	model *typography.Model
	// key has typography.Other for a symbol that has no glyph yet.
	key []glyph
	// unsure marks the symbols whose glyphs may well be wrong.
	unsure []bool
	// given has the texts from a key file that the search must not change.
	given map[id]string
	// guesses has the glyphs that a key file marks as unsure.
	guesses map[id]glyph
	// comments has those that end the key file's lines.
	comments map[id]string
	// clear says that only suspect symbols are garbled, and that the rest show themselves.
	clear bool
	// If hasOffset, the code of each ASCII character is its own plus offset. spelt says how the codes are written.
	hasOffset, spelt bool
	offset           int
	// offsetSure says that the text settles the offset, and so the characters that do not occur.
	offsetSure bool

	// lost has the glyphs whose codes the extractor has turned into white space, and losesLetters says that they are common.
	lost         []glyph
	losesLetters bool
	// lostSettled says that no exchange of a lost glyph was found to help.
	lostSettled bool
	// lineLength is that of a long line, once the line breaks have been told from the codes.
	lineLength int
	// mostlyCode marks the white space that is more often a code than layout.
	mostlyCode [carriageReturn + 1]bool
	// hasSpace says that the font has a code for the space, and padded that the extractor often adds a blank to it.
	hasSpace, padded bool
}

func newFont(d *document, model *typography.Model) *font {
	f := &font{document: d, model: model, lineLength: d.width, key: make([]glyph, len(d.symbols)), unsure: make([]bool, len(d.symbols))}
	for s := range f.key {
		if d.symbols[s].literal == typography.Invisible {
			f.key[s] = typography.Invisible
		}
	}
	for s := tab; s <= carriageReturn; s++ {
		f.mostlyCode[s] = true
	}
	return f
}

func newClearFont(d *document, model *typography.Model) *font {
	f := newFont(d, model)
	f.clear, f.hasOffset = true, true
	for s, symbol := range d.symbols {
		if !symbol.suspect && !id(s).isWhiteSpace() {
			f.key[s] = symbol.literal
		}
	}
	return f
}

// newOffsetFont returns the font in which the code of each ASCII character is its own plus offset.
func newOffsetFont(d *document, model *typography.Model, offset int, spelt bool) *font {
	f := newFont(d, model)
	f.hasOffset, f.offset, f.spelt = true, offset, spelt
	f.completeByOffset()
	return f
}

// in returns a copy of the font for another language.
func (f *font) in(model *typography.Model) *font {
	c := *f
	c.model, c.key, c.unsure, c.given = model, slices.Clone(f.key), slices.Clone(f.unsure), maps.Clone(f.given)
	return &c
}

// atOffset returns the glyph that the offset gives a code, or typography.Other.
func (f *font) atOffset(code int) glyph {
	if c := code - f.offset; f.hasOffset && !f.clear && ' ' <= c && c <= '~' {
		return typography.ASCII(byte(c))
	}
	return typography.Other
}

// completeByOffset gives glyphs to the symbols that have none, and finds those that may be lost.
func (f *font) completeByOffset() {
	if !f.hasOffset || f.clear {
		return
	}
	for s, symbol := range f.symbols {
		if f.key[s] == typography.Other && f.isFree(id(s)) && symbol.spelt == f.spelt {
			f.key[s] = f.atOffset(symbol.code)
		}
	}
	if f.key[blank] == typography.Space {
		f.key[blank] = typography.Other
	}
	if f.lost = nil; !f.spelt && f.mayHaveLostCodes() {
		for _, code := range "\t\n\v\f\r " {
			if g := f.atOffset(int(code)); g > typography.Space {
				f.lost = append(f.lost, g)
			}
		}
	}
}

// isFree reports whether the search chooses the glyph of s.
func (f *font) isFree(s id) bool {
	_, given := f.given[s]
	return !given && f.isCode(s) && (!f.clear || f.symbols[s].suspect)
}

// layoutCost is the cost of taking white space for layout, besides that of its glyph.
func (f *font) layoutCost(s id, state typography.State) ngram.Cost {
	const stray, rare, needless = 7 * ngram.Bit, 12 * ngram.Bit, 19 * ngram.Bit
	switch {
	case s == newline || s == pageBreak || f.clear && s <= tab:
		return 0
	case s == blank && (!f.hasSpace || f.padded && state.AfterSpace()):
		return 0
	case f.hasOffset && !f.clear && (state.AfterSpace() || s >= tab), s >= tab && f.given[s] != "":
		return needless
	case s == blank && len(f.lost) > 0, s != blank && f.key[s] != typography.Other:
		return rare
	}
	return stray
}

// skim steps over a symbol without weighing what white space may hide.
func (f *font) skim(state typography.State, s id) (ngram.Cost, typography.State) {
	const hiddenCost, unassignedCost = 4 * ngram.Bit, 12 * ngram.Bit
	switch {
	case s > replacement && f.key[s] == typography.Other:
		if _, given := f.given[s]; given {
			return hiddenCost, typography.Unknown()
		}
		return unassignedCost, typography.Unknown()
	case s > replacement:
		return f.model.Step(state, f.key[s])
	case s == newline && f.key[s] != typography.Other && !f.losesLetters:
		return hiddenCost, typography.Unknown()
	case s == cut:
		return 0, typography.Unknown()
	case s == replacement && !f.clear:
		return hiddenCost, typography.Unknown()
	case f.losesLetters && (s == blank || s == newline):
		return unreadCost / 2, typography.Unknown()
	case s == blank && (len(f.lost) > 0 || f.key[s] != typography.Other) && !f.mostlyCode[s] && f.layoutCost(s, state) > 0:
		return 2 * hiddenCost, typography.Unknown()
	case s == replacement || f.mostlyCode[s] && f.key[s] != typography.Other:
		return f.model.Step(state, f.key[s])
	}
	cost, next := f.model.Step(state, f.symbols[s].literal)
	return cost + f.layoutCost(s, state), next
}

// skimCost returns the cost of a text as skim reads it.
func (f *font) skimCost(text []id) (sum ngram.Cost) {
	state := f.model.Start()
	for _, s := range text {
		var cost ngram.Cost
		cost, state = f.skim(state, s)
		sum += cost
	}
	return sum
}

// observe notes how a text in the font uses white space.
func (f *font) observe(text []id) {
	spaces, padded := 0, 0
	for i, s := range text {
		if f.key[s] == typography.Space && s != blank {
			if spaces++; i+1 < len(text) && text[i+1] == blank {
				padded++
			}
		}
	}
	f.hasSpace, f.padded = !f.clear && 25*spaces > len(text), 5*padded > spaces && padded > 2
}

// unused returns those of some glyphs that no symbol has, unless it occurs less than least times.
func (f *font) unused(counts []int, least int, among []glyph) []glyph {
	return slices.DeleteFunc(slices.Clone(among), func(g glyph) bool {
		for s, n := range counts {
			if f.key[s] == g && n >= least && !id(s).isWhiteSpace() {
				return true
			}
		}
		return false
	})
}

func glyphsOf(characters string) (all []glyph) {
	for _, r := range characters {
		all = append(all, typography.Of(string(r)))
	}
	return all
}
