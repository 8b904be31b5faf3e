package finding

import (
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// Plain returns the whole plaintext, with Dropped for each null.
func (f *Finding) Plain() []uint8 {
	if len(f.sample) <= sampleLength {
		return f.sample
	}
	return Repair(f.Text.Language, f.Key, f.Decipher(breaker.All))
}

// Cells lays out the finding's Plain in its key's layout, as [Cells] does.
func (f *Finding) Cells(plain []uint8) (cells []read.Cell, spaced bool) {
	if f.Layout == nil {
		return Cells(f.Text.Model, strings.ToLower(breaker.Capitals(withoutDropped(plain))))
	}
	return Cells(f.Text.Model, Write(f.Layout(), plain))
}

// Write replaces the letters of layout by those of plain, and keeps its case and punctuation.
func Write(layout string, plain []uint8) string {
	next := 0
	return strings.Map(func(r rune) rune {
		if breaker.LetterOf(r) == breaker.Other {
			return r
		}
		switch next++; {
		case plain[next-1] == Dropped:
			return -1
		case unicode.IsUpper(r):
			return 'A' + rune(plain[next-1])
		}
		return 'a' + rune(plain[next-1])
	}, layout)
}

// ownLetters is the key under which each letter of a reading stands for itself.
func ownLetters(r *read.Reading) []uint8 {
	key := make([]uint8, len(r.Symbols))
	for i, symbol := range r.Symbols {
		key[i] = uint8(max(symbol.Letter, 0))
	}
	return key
}

// Cells lays out a plaintext. Its spaces are kept if they are word breaks, as spaced then
// says. Otherwise they are dropped, and word breaks are restored. A letter's cell has a Symbol.
func Cells(model *ngram.Model, plaintext string) (cells []read.Cell, spaced bool) {
	var best *read.Reading
	most := -breaker.NoLimit
	for _, r := range read.AsLetters(plaintext, model.Alphabet) {
		s := score.New(r, model, score.UsualSample)
		if perEntry := 1000 * (s.Chance() - s.Cost(ownLetters(r), nil)) / ngram.Cost(max(1, s.Length())); best == nil || perEntry > most {
			best, most = r, perEntry
		}
	}
	key := ownLetters(best)
	var breaks []byte
	if !best.Spaced {
		letters := make([]uint8, len(best.Text))
		for i, entry := range best.Text {
			letters[i] = read.Letter(entry, key)
		}
		breaks = score.Breaks(model, letters)
	}
	return slices.Collect(best.Cells(key, breaks)), best.Spaced
}
