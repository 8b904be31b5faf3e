package lesson

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lmcipher/shared/ngram"
)

const (
	// sampleLetters is the length of a sample, which fills one line of the page.
	sampleLetters = 72
	// maxScored is the most letters and spaces in a text, since the page draws a bar for each.
	maxScored = 400
)

// Samples returns text drawn from the letter model at each order, from 1 up.
func Samples(r *rand.Rand, m *ngram.Model) []string {
	l := m.Letters(true)
	samples := make([]string, l.Order())
	for i := range samples {
		samples[i] = m.Alphabet.Decode(l.Sample(r, i+1, sampleLetters))
	}
	return samples
}

// A Score is how surprising a text is to a letter model.
type Score struct {
	// Letters is the text as the model reads it, with the word break that ends it.
	Letters string `json:"letters"`
	// Unknown lists once each character of the text that the model has no letter for,
	// and so dropped, read as a word break or spelt without its accent.
	Unknown string `json:"unknown"`
	// Bits has the cost of the whole text at each order, from 1 up, and Each has the cost of each letter.
	Bits []float64   `json:"bits"`
	Each [][]float64 `json:"each"`
}

// Surprise scores a text at every order.
func Surprise(m *ngram.Model, text string) (Score, error) {
	letters := m.Alphabet.Encode(text)
	if len(letters) == 0 {
		return Score{}, errors.New("the text has no letters that the model knows")
	} else if len(letters) > maxScored {
		return Score{}, fmt.Errorf("the text has %d letters and spaces, and this demonstration takes at most %d", len(letters), maxScored)
	}
	l, space := m.Letters(true), []uint8{m.Alphabet.Space()}
	framed := slices.Concat(space, letters, space)
	s := Score{Letters: m.Alphabet.Decode(framed[1:]), Unknown: unknownCharacters(m.Alphabet, text)}
	for order := 1; order <= l.Order(); order++ {
		each := make([]float64, len(framed)-1)
		for i := 1; i < len(framed); i++ {
			each[i-1] = -math.Log2(l.Next(framed[max(0, i+1-order):i])[framed[i]])
		}
		s.Bits, s.Each = append(s.Bits, l.Bits(letters, order)), append(s.Each, each)
	}
	return s, nil
}

// unknownCharacters returns the value of [Score.Unknown].
func unknownCharacters(a *ngram.Alphabet, text string) string {
	var unknown []rune
	seen := map[rune]bool{}
	for _, r := range norm.NFC.String(text) {
		if a.Index(r) < 0 && !unicode.IsSpace(r) && !seen[r] {
			unknown, seen[r] = append(unknown, r), true
		}
	}
	return string(unknown)
}
