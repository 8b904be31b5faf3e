package score

import (
	"fmt"
	"slices"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// A Token is a word or a punctuation mark of a puzzle with word breaks.
type Token struct {
	// Symbols is nil for a mark.
	Symbols []int32
	// Repeated says that the same word came earlier.
	Repeated bool
	mark     ngram.Word // None for a gap
	// shape is how the word is capitalised. That is evidence of the word only if shapeTells.
	shape      ngram.Shape
	shapeTells bool
}

// marks has the word model's token for each of a puzzle's marks.
var marks = map[int32]ngram.Word{read.Stop: ngram.Stop, read.Pause: ngram.Pause, read.Number: ngram.Number}

// tokens cuts the text as the word model's training text was cut.
func (s *Scorer) tokens() (tokens []Token) {
	seen := map[string]bool{}
	add := func(start, end int) {
		if symbols := s.Text[start:end]; len(symbols) > 0 {
			name := fmt.Sprint(symbols)
			tokens = append(tokens, Token{Symbols: symbols, Repeated: seen[name], shape: shapeOf(s.capitals[start:end])})
			seen[name] = true
		}
	}
	start := 0
	for i, entry := range s.Text {
		switch {
		case entry == gap:
			add(start, i)
			tokens = append(tokens, Token{mark: ngram.None})
			start = i + 1
		case entry < 0:
			add(start, i)
			start = i + 1
			if entry != read.Break {
				tokens = append(tokens, Token{mark: marks[entry]})
			}
		case s.isApostrophe(entry):
			after := 0
			for i+1+after < len(s.Text) && s.Text[i+1+after] >= 0 && !s.isApostrophe(s.Text[i+1+after]) {
				after++
			}
			end := i + 1
			if ngram.IsEnding(after) {
				end = i
			}
			add(start, end)
			start = end
		}
	}
	add(start, len(s.Text))
	markTellingShapes(tokens)
	return tokens
}

// shapeOf takes whether each letter of a word is a capital.
func shapeOf(capitals []bool) ngram.Shape {
	switch {
	case len(capitals) > 1 && !slices.Contains(capitals, false):
		return ngram.Upper
	case capitals[0]:
		return ngram.Title
	}
	return ngram.Lower
}

// markTellingShapes finds the words whose capitals are evidence: those inside the sentences of
// a puzzle that has kept the case of its plaintext. That has some capitals, and mostly none.
func markTellingShapes(tokens []Token) {
	words, lower := 0, 0
	for _, p := range tokens {
		if p.Symbols != nil {
			words++
			if p.shape == ngram.Lower {
				lower++
			}
		}
	}
	for i := 1; i < len(tokens) && lower < words && 2*lower >= words; i++ {
		before := tokens[i-1]
		tokens[i].shapeTells = before.Symbols != nil || before.mark == ngram.Pause
	}
}
