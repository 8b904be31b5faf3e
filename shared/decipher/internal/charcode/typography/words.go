package typography

import "lmcipher/shared/ngram"

// A Phrase is what the word model remembers beside a State. It is slower than the letter model,
// but tells "and much younger" from "and chum younger".
type Phrase struct {
	context ngram.Context
	// spelling is what the letter model has charged for the word so far.
	spelling ngram.Cost
}

// NoPhrase is the Phrase at the start of a text.
var NoPhrase = Phrase{context: ngram.NoContext}

// Follow takes the step from s by g. It returns what the word model adds to that step's cost, and the next Phrase.
func (m *Model) Follow(p Phrase, s State, g Glyph) (ngram.Cost, Phrase) {
	const wordShare = 70 // percent; the rest stays the letter model's
	letters, words := s.letters, m.Words()
	for _, l := range m.spelt[g] {
		var cost ngram.Cost
		cost, letters = m.letters.Step(letters, l.number)
		p.spelling += min(cost, maxLetterCost)
	}
	if m.spelt[g] != nil || g == Invisible {
		return 0, p
	}
	var more ngram.Cost
	if word := m.word(s); s.InWord() && word != ngram.Unknown {
		spelling := p.spelling + min(ngram.Cost(m.letters.Costs(letters)[m.space]), maxLetterCost)
		more, p.context = (words.Cost(p.context, word)-spelling)*wordShare/100, words.After(p.context, word)
	} else if s.InWord() {
		p.context = ngram.NoContext
	}
	if mark := ngram.Mark([]rune(g.String())[0]); mark != ngram.None {
		p.context = words.After(p.context, mark)
	}
	p.spelling = 0
	return more, p
}
