package stretch

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/ngram"
)

// ClearBits is the least that [AsTypedBits] must be for text to be taken as not enciphered. Cipher seldom has as much by chance.
const ClearBits = 8

// GuessClear takes for the cipher the run of pieces that is least like language.
// What is on either side of it is excluded, if it clearly is language.
func GuessClear(f Split, model *ngram.Model) Split {
	if len(f.Pieces) == 1 { // nothing is on either side, so it need not be read
		return f.Excluding(func(int) bool { return false })
	}
	sums := make([]float64, len(f.Pieces)+1) // of the bits of language before each piece
	from, to, start := 0, 0, 0
	for i, p := range f.Pieces {
		if text := f.Of(p); len(text) > LongestClear {
			sums[i+1] = sums[i] - LongestClear // too long to be excluded, so it counts as cipher
		} else {
			sums[i+1] = sums[i] + AsTypedBits(model, text) - float64(countNonLetters(model, text))
		}
		if sums[i+1]-sums[start] < sums[to]-sums[from] {
			from, to = start, i+1
		}
		if sums[i+1] >= sums[start] {
			start = i + 1
		}
	}
	found := sums[to]-sums[from] <= -ClearBits/4
	head, tail := found && sums[from] >= ClearBits, found && sums[len(f.Pieces)]-sums[to] >= ClearBits
	return f.Excluding(func(i int) bool { return head && i < from || tail && i >= to })
}

// LanguageBits is how much likelier text's letters are as language than as cipher, in bits.
func LanguageBits(model *ngram.Model, text string) float64 {
	const letter, wordLength = 4.7, 2.5 // bits, for a random letter and a random word's length
	words := strings.Fields(model.Alphabet.Decode(model.Alphabet.Encode(text)))
	letters := utf8.RuneCountInString(strings.Join(words, ""))
	return letter*float64(letters) + wordLength*float64(len(words)) - model.WordBits(strings.Join(words, " "))
}

// LinkOrClue matches what often stands beside a puzzle, and a model of prose does not know: links, clues and a few words.
var LinkOrClue = regexp.MustCompile(`(?i)(?:https?://|www\.)\S+|^[a-z] ?= ?[a-z]\b|\b(?:cipher|crypto)\w*`)

// AsTypedBits is LanguageBits for text that may stand beside a puzzle.
func AsTypedBits(model *ngram.Model, text string) float64 {
	const term = 30 // bits that each link or clue counts for
	parts := LinkOrClue.Split(text, -1)
	return LanguageBits(model, strings.Join(parts, " ")) + term*float64(len(parts)-1)
}

// countNonLetters counts the characters that would be symbols only in a cipher that is not written in letters.
func countNonLetters(model *ngram.Model, text string) (n int) {
	for _, r := range text {
		if !unicode.IsSpace(r) && model.Alphabet.Index(r) < 0 {
			n++
		}
	}
	return n
}
