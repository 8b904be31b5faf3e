package score

import (
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/ngram"
)

// Prose returns the searched text under key as it would be printed, with
// capitals where they usually go, for a model that was trained on such text.
// What may start in mid-sentence starts with a space. A word that holds one of
// the open symbols is given the shape instead: it may be a name, or initials.
func (s *Scorer) Prose(key []uint8, open []bool, shape ngram.Shape) string {
	const longestInitials = 5 // letters
	key = s.WithGiven(key)
	w := writer{model: s.Model, starting: !s.Spaced || s.words.sentences}
	spell := func(symbols []int32) (letters []uint8) {
		for _, symbol := range symbols {
			letters = append(letters, key[symbol])
		}
		return letters
	}
	write := func(symbols []int32, letters []uint8) {
		least := ngram.Lower
		if slices.ContainsFunc(symbols, func(symbol int32) bool { return int(symbol) < len(open) && open[symbol] }) &&
			(shape != ngram.Upper || len(symbols) <= longestInitials) {
			least = shape
		}
		w.word(letters, least)
	}
	if s.Spaced {
		for _, p := range s.Tokens {
			if p.Symbols != nil {
				write(p.Symbols, spell(p.Symbols))
			} else {
				w.mark(p.mark)
			}
		}
		return w.String()
	}
	for _, run := range s.Runs {
		letters, start := spell(run), 0
		var word []uint8
		for i, before := range Breaks(s.Model, letters) {
			if before == ' ' {
				write(run[start:i], word)
				word, start = nil, i
			} else if before != 0 {
				word = append(word, s.Space)
			}
			word = append(word, letters[i])
		}
		write(run[start:], word)
		w.mark(ngram.Stop)
	}
	return w.String()
}

// A writer joins words and marks as print does.
type writer struct {
	strings.Builder
	model    *ngram.Model
	starting bool // a sentence
}

var markText = map[ngram.Word]string{ngram.Stop: ".", ngram.Pause: ",", ngram.Number: " 10", ngram.None: " ..."}

func (w *writer) mark(mark ngram.Word) {
	w.WriteString(markText[mark])
	w.starting = mark == ngram.Stop
}

func (w *writer) word(letters []uint8, least ngram.Shape) {
	words, text := w.model.Words(), strings.ReplaceAll(w.model.Alphabet.Decode(letters), " ", "'")
	stem, _, _ := strings.Cut(text, "'")
	known, shape := words.Find(letters[:len([]rune(stem))]), ngram.Lower
	if known != ngram.Unknown {
		shape = words.Shape(known)
	} else if stem != "" {
		shape = ngram.Title // most words that the lexicon lacks are names
	}
	shape = max(shape, least)
	if runes := []rune(text); shape == ngram.Upper && len(stem) == len(text) {
		text = strings.ToUpper(text)
	} else if shape != ngram.Lower || w.starting {
		text = string(unicode.ToUpper(runes[0])) + string(runes[1:])
	}
	if stem != "" && !strings.HasSuffix(w.String(), "'") && (w.Len() > 0 || !w.starting) {
		w.WriteByte(' ')
	}
	w.WriteString(text)
	w.starting = false
}
