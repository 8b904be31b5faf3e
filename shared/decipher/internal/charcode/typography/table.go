package typography

import (
	"embed"
	"math"
	"strconv"
	"strings"
)

// files has two tables for each language, which Train has written.
//
//go:embed tables
var files embed.FS

// A table gives the probability of each glyph after a context. In a file, each line has a context,
// a tab, and pairs of characters: a glyph, and its cost in half bits as a digit of base 36.
// What a context does not list is left to the context without its first character.
type table struct {
	contexts []string
	listed   map[string]string
	rows     map[string][]float64
}

// readTable reads a language's table of forms or of accents. A language that has none gets English's.
func readTable(language, kind string) *table {
	file, err := files.ReadFile("tables/" + language + "." + kind)
	if err != nil {
		file, _ = files.ReadFile("tables/en." + kind)
	}
	return parseTable(string(file))
}

func parseTable(file string) *table {
	t := &table{listed: map[string]string{}, rows: map[string][]float64{}}
	for line := range strings.Lines(file) {
		context, pairs, _ := strings.Cut(strings.TrimRight(line, "\r\n"), "\t")
		t.contexts, t.listed[context] = append(t.contexts, context), pairs
	}
	return t
}

// shorter returns a context without its first character.
func shorter(context string) string {
	for i := range context {
		if i > 0 {
			return context[i:]
		}
	}
	return ""
}

// row returns the probability of each glyph after context. The caller must not change it.
func (t *table) row(context string) []float64 {
	// Each context passes on some probability, since documents are unlike the training text.
	const kept, halfBits = 0.92, 2
	if row := t.rows[context]; row != nil {
		return row
	}
	pairs, ok := t.listed[context]
	if !ok && context != "" {
		return t.row(shorter(context))
	}
	row, rest := make([]float64, Glyphs), 1.0
	for runes := []rune(pairs); len(runes) >= 2; runes = runes[2:] {
		cost, _ := strconv.ParseInt(string(runes[1]), 36, 0)
		p := math.Exp2(-float64(cost) / halfBits)
		row[Of(string(runes[0]))], rest = kept*p, rest-p
	}
	rest = max(0, rest)*kept + 1 - kept
	var lower []float64
	if context != "" {
		lower = t.row(shorter(context))
	}
	for g := range row {
		if lower != nil {
			row[g] += rest * lower[g]
		} else {
			row[g] += rest / float64(Glyphs)
		}
	}
	t.rows[context] = row
	return row
}

// formOrder is the number of characters in the longest context of forms.
const formOrder = 4

// afterForm returns the context that follows one and a form. In a context a word is one character:
// a or A for a single letter, and w, T or U for a longer word in lower, title or upper case.
// Digits that begin no common number or year are all 5.
func afterForm(context string, form Glyph) string {
	next := form.String()
	if n := len(context); form.IsLetter() && n > 0 {
		if i := strings.IndexByte("awATU", context[n-1]); i >= 0 {
			if form.Kind() == Capital {
				return context[:n-1] + "TTUUU"[i:i+1]
			}
			return context[:n-1] + "wwTTT"[i:i+1]
		}
	} else if form.Kind() == Digit && !strings.Contains("0129", next) {
		next = "5"
	}
	if len([]rune(context)) == formOrder {
		context = shorter(context)
	}
	return context + next
}

// noLetter stands for the edge of a word in a context of accents. It follows z.
const noLetter = 'z' + 1

// accentContext returns the context of a letter's accent, given that letter and its neighbours without theirs.
func accentContext(before, letter, after byte) string { return string([]byte{before, after, letter}) }

// The table of accents also says whether an apostrophe follows two letters, and what follows a letter and an apostrophe.
func beforeApostrophe(before, last byte) string { return string([]byte{before, last, '?'}) }
func afterApostropheOf(last byte) string        { return string([]byte{last, '\''}) }

// spelling returns a letter or ligature as a language's n-gram model was trained to see it.
func spelling(language string, g Glyph) string {
	if language == "de" && strings.Contains("äöü", glyphs[g].accent.String()) && g.IsLetter() {
		return glyphs[g].base + "e"
	}
	return glyphs[g].base
}
