package decipher

import (
	"cmp"
	"context"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// Locate guesses, without a search, which bytes of a text from [puzzle.Clean] are
// the cipher, and not a heading or other clear text around it. An empty language
// is English. A text of one sentence needs no model.
func Locate(ctx context.Context, clean string, models Library, language string) (start, end int, err error) {
	f := stretch.NewSplit(clean)
	if len(f.Pieces) == 1 {
		return 0, len(clean), nil
	}
	model, err := models(ctx, cmp.Or(language, english))
	if err != nil {
		return 0, 0, err
	}
	_, around := stretch.GuessClear(f, model).Parts()
	return len(around[0]), len(clean) - len(around[len(around)-1]), nil
}

// Preview lays out the likeliest reading of a text from [puzzle.Clean] without solving
// it, for someone who will do that by hand. It needs no model. Of the options it uses
// Hints, NoSelf and Homophonic. The result has only Reading, Spaced, Cells, whose
// letters are all the alphabet's first, and Key, with the letters that the hints settle.
func Preview(clean string, alphabet *ngram.Alphabet, o Options) (*Result, error) {
	for reading := range read.Readings(clean, alphabet, o.Homophonic) {
		r := &Result{Answer: Answer{Key: map[string]string{}}, Reading: reading.Name, Spaced: reading.Spaced}
		for cell := range reading.Cells(make([]uint8, len(reading.Symbols)), nil) {
			r.Cells = append(r.Cells, puzzle.Cell(cell))
		}
		if len(o.Hints) == 0 {
			return r, nil
		}
		allowed, err := reading.Allow(o.rules())
		if err != nil {
			return nil, err
		}
		for i, symbol := range reading.Symbols {
			if letter, ok := allowed.Fixed(i); ok {
				r.Key[symbol.Name] = string(alphabet.Rune(letter))
			}
		}
		return r, nil
	}
	return nil, errNoSymbols
}
