package puzzle_test

import (
	"math/rand/v2"
	"strings"
	"testing"

	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// Turkish has two letters whose capital Go takes to be I.
func TestEveryLetterKeepsASymbolOfItsOwn(t *testing.T) {
	const text = "ılık iki Iş"
	model, err := ngram.Train(t.Context(), []ngram.Text{{Text: text}}, ngram.Options{Order: 1, Letters: "ıiklş"})
	if err != nil {
		t.Fatal(err)
	}
	made, err := puzzle.Make(text, model, puzzle.Recipe{}, rand.New(rand.NewPCG(1, 1)))
	if err != nil || len(made.Key) != 5 {
		t.Fatalf("%+v, %v", made, err)
	}
	for symbol, letter := range made.Key {
		if strings.ToLower(symbol) == letter {
			t.Errorf("%s stands for itself", symbol)
		}
	}
}
