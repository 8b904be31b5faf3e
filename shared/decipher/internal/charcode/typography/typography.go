// Package typography gives the cost of printed text, glyph by glyph. An n-gram model predicts the
// letters and the ends of words. Two small tables add what it does not know: one of forms (case,
// digits and punctuation), and one of accents.
package typography

import (
	"slices"
	"strings"

	"lmcipher/shared/ngram"
)

// Limits and fixed costs, which keep one odd character from outweighing the rest.
const (
	maxLetterCost = 13 * ngram.Bit
	maxFormCost   = 16 * ngram.Bit
	maxAccentCost = 15 * ngram.Bit
	otherCost     = 17 * ngram.Bit
	// A line may end, and the next begin, with anything: it may be a heading or a table's row.
	maxBreakCost, maxLineStartCost = 4 * ngram.Bit, 5 * ngram.Bit
	secondSpaceCost                = 3 * ngram.Bit
	// hyphenCost is for a hyphen at the end of a line, which the letter model reads through.
	hyphenCost = 7 * ngram.Bit
	// A bracket or quotation mark that closes nothing, or that is still open at a full stop.
	unpairedCost, maxClosingCost = 4 * ngram.Bit, 4 * ngram.Bit
)

// A Model is a language as it is printed. It is safe for concurrent use.
type Model struct {
	*ngram.Model
	letters *ngram.Letters
	lexicon *ngram.Lexicon
	space   uint8
	spelt   [][]letter  // for each glyph
	forms   [][256]step // for each context
	accents []*[27][27]uint8
	// The costs of an apostrophe after two letters, and of a letter or the word's end after a letter and an apostrophe.
	apostrophes, afterApostrophes [27][27]uint8
	start                         State
}

// A letter is one step of a glyph's spelling.
type letter struct {
	number uint8 // in the model's alphabet
	base   uint8 // from 0 for a
	accent Glyph // the letter with its accent, or Other if it takes none
}

// A step is a form's cost in some context, and the context that follows.
type step struct {
	cost uint8
	next uint16
}

// A State is what a Model remembers of the text so far. States that are equal predict alike.
type State struct {
	letters ngram.State
	word    ngram.Prefix // or unknownWord, or partOfWord
	form    uint16
	// The last two letters' bases, and the last one's accent, whose cost waits for the next letter.
	before, last uint8
	accent       Glyph
	after        position
	// capital is what it cost that the word starts with a capital, plus one; or zero if it does not.
	capital uint8
	// closing is the mark that would close the open bracket or quotation, or Other.
	closing Glyph
}

const unknownWord, partOfWord = -1, -2

const edge = noLetter - 'a'

// A position is the class of the last glyph.
type position uint8

const (
	afterMark position = iota
	afterLetter
	afterApostrophe  // that follows a letter
	afterHyphen      // likewise; the rest of the state is still the letter's
	afterHyphenation // a break after such a hyphen
	afterStop
	afterSpace
	afterBreak
	afterUnknown
)

// New returns nil if the model's alphabet lacks some of a to z.
func New(model *ngram.Model) *Model {
	if strings.ContainsFunc(ngram.Latin, func(r rune) bool { return model.Alphabet.Index(r) < 0 }) {
		return nil
	}
	m := &Model{Model: model, letters: model.Letters(true), lexicon: model.Words().Lexicon, space: model.Alphabet.Space()}
	accents := readTable(model.Name, "accents")
	m.spell(accents)
	for a := range byte(edge + 1) {
		for b := range byte(edge + 1) {
			m.apostrophes[a][b] = limited(accents.row(beforeApostrophe('a'+a, 'a'+b))[apostrophe])
			m.afterApostrophes[a][b] = limited(accents.row(afterApostropheOf('a' + a))[ASCII('a'+b)])
		}
	}
	space := m.linkForms(readTable(model.Name, "forms"))
	m.start = State{letters: m.letters.After(0, m.space), form: space, before: edge, last: edge, after: afterBreak}
	return m
}

// spell fills in the glyphs' letters and the costs of their accents.
func (m *Model) spell(accents *table) {
	m.spelt, m.accents = make([][]letter, Glyphs), make([]*[27][27]uint8, Glyphs)
	for g := range Glyph(Glyphs) {
		for i, c := range []byte(spelling(m.Name, g)) {
			l := letter{number: uint8(m.Alphabet.Index(rune(c))), base: c - 'a', accent: ASCII(c)}
			if i == 0 {
				l.accent = glyphs[g].accent
			}
			if own := m.Alphabet.Index([]rune(l.accent.String())[0]); own >= 0 && !l.accent.IsASCII() { // as ñ is in Spanish
				l.number, l.accent = uint8(own), Other
			} else if !takesAccents(c) {
				l.accent = Other
			} else if m.accents[l.accent] == nil {
				m.accents[l.accent] = accentCosts(accents, c, l.accent)
			}
			m.spelt[g] = append(m.spelt[g], l)
		}
	}
}

func accentCosts(accents *table, base byte, accent Glyph) *[27][27]uint8 {
	costs := new([27][27]uint8)
	for before := range costs {
		for after := range costs[before] {
			costs[before][after] = limited(accents.row(accentContext('a'+byte(before), base, 'a'+byte(after)))[accent])
		}
	}
	return costs
}

// limited returns the cost of a probability from the table of accents.
func limited(p float64) uint8 { return uint8(min(max(0, ngram.CostOf(p)-1), maxAccentCost)) }

// linkForms turns the table of forms into an automaton, and returns the number of the context of a space.
func (m *Model) linkForms(forms *table) uint16 {
	numbers := map[string]uint16{}
	for i, context := range forms.contexts {
		numbers[context] = uint16(i)
	}
	m.forms = make([][256]step, len(forms.contexts))
	for i, context := range forms.contexts {
		row := forms.row(context)
		// In a word, the letter model has already said whether a letter follows.
		letters, marks := 1.0, 1.0
		if strings.TrimRight(context, "awATU") != context {
			letters, marks = row[ASCII('a')]+row[ASCII('A')], 0
			for g, p := range row {
				if !Glyph(g).IsLetter() {
					marks += p
				}
			}
		}
		for g := range Glyph(Glyphs) {
			if glyphs[g].form != g {
				continue
			}
			next := afterForm(context, g)
			for next != "" && numbers[next] == 0 {
				next = shorter(next)
			}
			share := marks
			if g.IsLetter() {
				share = letters
			}
			m.forms[i][g] = step{uint8(min(max(0, ngram.CostOf(row[g]/share)), maxFormCost)), numbers[next]}
		}
	}
	return numbers[" "]
}

// Start returns the state at the start of a text.
func (m *Model) Start() State { return m.start }

// Unknown returns the state after characters that are not known.
func Unknown() State {
	return State{word: partOfWord, before: edge, last: edge, after: afterUnknown}
}

// InWord reports whether the last glyph was a letter.
func (s State) InWord() bool { return s.after == afterLetter }

// AfterSpace reports whether the last glyph was a space or a break.
func (s State) AfterSpace() bool { return s.after == afterSpace || s.after == afterBreak }

// AfterStop reports whether the last glyph was a full stop.
func (s State) AfterStop() bool { return s.after == afterStop }

// Step returns the cost of g after s, and the state that follows.
func (m *Model) Step(s State, g Glyph) (ngram.Cost, State) {
	switch {
	case g == Invisible:
		return 0, s
	case s.after == afterHyphen && g == Break, s.after == afterHyphenation && (g == Break || g == Blank):
		s.after = afterHyphenation
		return 0, s
	case s.after == afterHyphen:
		s.after = afterLetter
		first, s := m.mark(s, ASCII('-'))
		second, s := m.Step(s, g)
		return first - hyphenCost + second, s
	case s.after == afterHyphenation && g.Kind() == Mark:
		s.after = afterLetter
		cost, s := m.Step(s, g)
		return cost + maxFormCost, s // the line after a hyphen goes on with the word
	case s.after == afterHyphenation:
		s.after = afterLetter
	}
	switch {
	case m.spelt[g] != nil:
		return m.letter(s, g)
	case g == Blank && s.AfterSpace():
		return 0, s
	case g == Space && s.AfterSpace():
		return secondSpaceCost, s
	case g == Break && s.AfterSpace():
		s.after = afterBreak
		return 0, s
	case g == ASCII('-') && s.after == afterLetter:
		s.after = afterHyphen
		return hyphenCost, s
	case g == Other:
		next := Unknown()
		next.closing = s.closing
		return otherCost, next
	}
	return m.mark(s, g)
}

func (m *Model) letter(s State, g Glyph) (ngram.Cost, State) {
	form := m.forms[s.form][glyphs[g].form]
	cost := ngram.Cost(form.cost)
	if s.after == afterBreak || s.after == afterUnknown {
		cost = min(cost, maxLineStartCost)
	}
	if s.word == 0 && glyphs[g].kind == Capital {
		s.capital = uint8(max(0, cost-ngram.Cost(m.forms[s.form][ASCII('a')].cost))) + 1
	}
	for _, l := range m.spelt[g] {
		var c ngram.Cost
		if c, s.letters = m.letters.Step(s.letters, l.number); s.after == afterApostrophe {
			c, s.last = ngram.Cost(m.afterApostrophes[s.last][l.base]), edge
		}
		s.form, s.after = form.next, afterLetter
		cost += min(c, maxLetterCost) + m.accentCost(s, l.base)
		s.before, s.last, s.accent = s.last, l.base, l.accent
		if s.word >= 0 {
			if s.word = m.lexicon.Extend(s.word, l.number); s.word == 0 {
				s.word = unknownWord
			}
		}
	}
	return cost, s
}

func (m *Model) accentCost(s State, next uint8) ngram.Cost {
	if costs := m.accents[s.accent]; costs != nil {
		return ngram.Cost(costs[s.before][next])
	}
	return 0
}

// mark is Step for a space, a digit or punctuation.
func (m *Model) mark(s State, g Glyph) (ngram.Cost, State) {
	shown := glyphs[g].form
	if g < Space {
		shown = Space
	}
	form := m.forms[s.form][shown]
	cost := ngram.Cost(form.cost)
	if g == Break {
		cost = min(cost, maxBreakCost)
	} else if s.after == afterBreak && g.Kind() == Digit {
		cost = min(cost, 2*maxLineStartCost)
	}
	cost, s.closing = paired(s, g, cost)
	cost += m.accentCost(s, edge)
	next := State{letters: s.letters, form: form.next, before: edge, last: edge, closing: s.closing}
	if s.after == afterLetter && shown == apostrophe {
		next.after, next.word, next.last = afterApostrophe, partOfWord, s.last
		return ngram.Cost(m.apostrophes[s.before][s.last]) + m.accentCost(s, edge), next
	}
	if s.after == afterLetter || s.after == afterApostrophe || s.after == afterUnknown {
		var c ngram.Cost
		c, next.letters = m.letters.Step(s.letters, m.space)
		cost += min(c, maxLetterCost)
	}
	if s.after == afterLetter && s.word != partOfWord {
		cost += m.caseCost(s)
	} else if s.after == afterApostrophe {
		cost += ngram.Cost(m.afterApostrophes[s.last][edge])
	}
	switch {
	case g == Break:
		next.after = afterBreak
	case shown == Space:
		next.after = afterSpace
	case g == ASCII('.'):
		next.after = afterStop
	}
	return cost, next
}

// paired corrects the cost of a mark for whether a bracket or quotation is open, and returns what would close it now.
func paired(s State, g Glyph, cost ngram.Cost) (ngram.Cost, Glyph) {
	switch {
	case g <= Space && s.after == afterStop && s.closing == ASCII(')'):
		return cost + unpairedCost, Other
	case g <= Space || g.Kind() == Digit || g == ASCII(',') || g == ASCII('.'):
		return cost, s.closing
	case g == s.closing:
		return min(cost, max(cost-unpairedCost, maxClosingCost)), Other
	case g == ASCII('"') && s.closing == Other && s.AfterSpace():
		return cost, g
	case g == ASCII('"') && s.closing == Other:
		return cost + unpairedCost, Other
	}
	if i := slices.IndexFunc(Pairs, func(pair [2]Glyph) bool { return pair[0] == g }); i >= 0 {
		if s.closing != Other {
			cost += unpairedCost
		}
		return cost, Pairs[i][1]
	}
	if g != ASCII('?') && g != ASCII('!') && slices.ContainsFunc(Pairs, func(pair [2]Glyph) bool { return pair[1] == g }) {
		cost += unpairedCost
	}
	return cost, s.closing
}

// caseCost corrects the cost of a word that has ended, by whether the lexicon has it and in which case.
func (m *Model) caseCost(s State) ngram.Cost {
	const unknownInLowerCase, nameInLowerCase, capitalOfUnknown, capitalOfCommon = 3 * ngram.Bit, 4 * ngram.Bit, 2 * ngram.Bit, 2 * ngram.Bit
	word := m.word(s)
	name, capital := m.lexicon.Shape(word) != ngram.Lower, ngram.Cost(s.capital)-1
	switch {
	case s.capital == 0 && word == ngram.Unknown:
		return unknownInLowerCase
	case s.capital == 0 && name:
		return nameInLowerCase
	case s.capital == 0:
		return 0
	case word == ngram.Unknown:
		return unknownInLowerCase - min(capital, capitalOfUnknown)
	case name:
		return -capital
	}
	return min(capital, capitalOfCommon)
}

// AfterCommonWord reports whether the letters since the last mark spell a common word.
func (m *Model) AfterCommonWord(s State) bool {
	word := m.word(s)
	return word != ngram.Unknown && !m.lexicon.Rare(word)
}

func (m *Model) word(s State) ngram.Word {
	if s.word < 0 {
		return ngram.Unknown
	}
	return m.lexicon.Word(s.word)
}
