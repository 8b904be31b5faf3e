package typography

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lmcipher/shared/ngram"
)

// A Glyph is something that a font draws: a character, or a ligature of several.
type Glyph uint8

// The first four glyphs stand for no one character.
const (
	// Other is any character that has no glyph here.
	Other Glyph = iota
	// Invisible is a direction mark or the like, which costs nothing.
	Invisible
	// Break is a line or page break, and Blank a space or tab that an extractor has put in.
	Break
	Blank
	// Space is the font's own space. The rest of printable ASCII follows it in order.
	Space
)

// A Kind is a class of glyphs.
type Kind uint8

// The kinds. A ligature is of the kind of its first letter.
const (
	Mark Kind = iota
	Lower
	Capital
	Digit
)

const (
	accented  = "àáâãäåæçèéêëìíîïñòóôõöøùúûüÿœ"
	marks     = "‘’“”„‚«»‹›–—…¡¿°§•·€£©®±×"
	ligatures = "ff fi fl ffi ffl ft ti tt tf tti"
)

type description struct {
	text string
	kind Kind
	// base spells a letter or a ligature in a to z.
	base string
	// accent is the glyph in lower case, or for a ligature its first letter.
	accent Glyph
	// form is the glyph that stands for this one where letters are known only by their case.
	form Glyph
}

var glyphs, byText = describeGlyphs()

var apostrophe = ASCII('\'')

// Glyphs is the number of glyphs.
var Glyphs = len(glyphs)

func describeGlyphs() ([]description, map[string]Glyph) {
	texts := []string{Other: "\uFFFD", Invisible: "", Break: "\n", Blank: "\t"}
	for c := ' '; c <= '~'; c++ {
		texts = append(texts, string(c))
	}
	texts = slices.Concat(texts, strings.Split(accented+"ß"+strings.ToUpper(accented)+marks, ""), strings.Fields(ligatures))
	latin, _ := ngram.NewAlphabet(ngram.Latin)
	all, numbers := make([]description, len(texts)), map[string]Glyph{}
	for g, text := range texts {
		numbers[text] = Glyph(g)
	}
	for g, text := range texts {
		d := description{text: text, form: Glyph(g)}
		switch first := []rune(text + " ")[0]; {
		case unicode.IsLetter(first):
			d.base, d.accent = latin.Decode(latin.Encode(text)), numbers[string(unicode.ToLower(first))]
			if d.kind, d.form = Lower, ASCII('a'); unicode.IsUpper(first) {
				d.kind, d.form = Capital, ASCII('A')
			}
		case unicode.IsDigit(first):
			d.kind = Digit
		case first == '’':
			d.form = ASCII('\'')
		}
		all[g] = d
	}
	return all, numbers
}

// ASCII returns the glyph of a printable ASCII character.
func ASCII(c byte) Glyph { return Space + Glyph(c-' ') }

// Of returns the glyph that shows text. A foreign letter gets that of the letter under its accent.
func Of(text string) Glyph {
	if g, ok := byText[text]; ok {
		return g
	}
	return byText[strings.TrimRightFunc(norm.NFKD.String(text), unicode.IsMark)]
}

func (g Glyph) String() string { return glyphs[g].text }

// Kind returns the glyph's class.
func (g Glyph) Kind() Kind { return glyphs[g].kind }

// IsLetter reports whether the glyph is a letter or a ligature.
func (g Glyph) IsLetter() bool { return glyphs[g].base != "" }

// IsASCII reports whether the glyph is a printable ASCII character.
func (g Glyph) IsASCII() bool { return Space <= g && g <= ASCII('~') }

// IsLigature reports whether the glyph shows several letters.
func (g Glyph) IsLigature() bool {
	return !g.IsASCII() && g.IsLetter() && glyphs[g].text == glyphs[g].base
}

// Base returns a letter without its accent and in its own case, or a ligature's first letter. Any other glyph is its own base.
func (g Glyph) Base() Glyph {
	switch d := &glyphs[g]; d.kind {
	case Lower:
		return ASCII(d.base[0])
	case Capital:
		return ASCII(d.base[0] - 'a' + 'A')
	}
	return g
}

// Pairs lists the marks that open and close together.
var Pairs = func() (pairs [][2]Glyph) {
	for pair := range slices.Chunk(strings.Split("()[]“”„“«»»«¿?¡!", ""), 2) {
		pairs = append(pairs, [2]Glyph{Of(pair[0]), Of(pair[1])})
	}
	return pairs
}()

// Width returns about how wide the glyph is in a text face, in hundredths of an em.
func (g Glyph) Width() int {
	switch {
	case g <= Space || strings.Contains("fijlrt!'(),-.:;I", g.String()):
		return 29
	case g.Kind() == Capital || g == ASCII('m') || g == ASCII('w'):
		return 76
	}
	return 53
}
