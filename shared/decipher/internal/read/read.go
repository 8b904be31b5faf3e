// Package read takes the text of a puzzle apart into symbols and word breaks.
//
// What counts as a symbol, and whether spaces mean anything, is often unclear
// until a puzzle is solved. So [Readings] offers each plausible [Reading] in turn.
// A Reading takes hints, and puts a plaintext back into the layout of the input.
package read

import (
	"slices"
	"strconv"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/ngram"
)

// The entries of [Reading.Text] that are not symbols: a space, the end of a sentence,
// a comma or the like, and a run of digits, which all separate words; and an apostrophe.
const (
	Break int32 = -1 - iota
	Stop
	Pause
	Number
	Apostrophe
	// Given, less a letter's number, is a letter that the puzzle shows: an accented one
	// that the cipher passed over, or the digit in "l33t".
	Given
)

// A Reading is one way to take a puzzle apart.
type Reading struct {
	// Name says what was taken for a symbol, and what for a word break.
	Name    string
	Symbols []Symbol
	// Text has a symbol's number for each enciphered letter.
	Text []int32
	// Spaced says that the puzzle shows its word breaks. If not, Text has only letters.
	Spaced bool
	// Unlikely says that only a clear solution should make one believe this reading.
	Unlikely bool
	// Cased says that capitals were taken for symbols of their own.
	Cased bool
	// SymbolForSpace says that a symbol was taken for the space. If that is right, the
	// reading before this one may still read fairly well, with a letter for each space.
	SymbolForSpace bool
	// StrayMarks says that punctuation stands where letters would, as in "djp[". Readings
	// with MarksAsSymbols follow one of letters, and take some of its punctuation for symbols.
	StrayMarks, MarksAsSymbols bool

	// Original is the reading that [Reading.ByPosition] made this one from, or nil.
	Original *Reading

	alphabet *ngram.Alphabet
	style    style
	source   string
	spans    []span           // where each entry of Text lies in source
	numbers  map[string]int32 // of the symbols, by name
	// Where symbols are tokens, these are the usual text between two letters and between two words.
	letterSeparator, wordSeparator string
}

// A span is a range of bytes.
type span struct{ start, end int32 }

// A Symbol is what stands for a letter.
type Symbol struct {
	Name string
	// Letter is the symbol's own place in the alphabet, or -1 if it has none.
	Letter int
	// Doubtful says that it occurs only in words that are partly digits, or may at times be punctuation.
	Doubtful bool
}

// IsLetter reports whether an entry of [Reading.Text] is a letter of the plaintext.
func IsLetter(entry int32) bool { return entry >= 0 || entry <= Given }

// Letter returns the letter that an entry of [Reading.Text] has under key.
func Letter(entry int32, key []uint8) uint8 {
	if entry >= 0 {
		return key[entry]
	}
	return uint8(Given - entry)
}

// IsCapital reports whether entry i of Text is written as a capital that its letter will keep.
func (r *Reading) IsCapital(i int) bool {
	first, _ := utf8.DecodeRuneInString(r.source[r.spans[i].start:r.spans[i].end])
	return r.style.kind <= anyLetters && !r.style.cased && unicode.IsUpper(first)
}

// ByPosition returns a reading in which each place in the text is a symbol of its
// own, named by its number from 1. It serves ciphers in which a symbol's letter
// depends on where it stands: their whole plaintext takes the place of a key.
func (r *Reading) ByPosition() *Reading {
	by := *r
	by.Original, by.Text, by.Symbols, by.numbers = r, slices.Clone(r.Text), nil, nil
	for i, entry := range r.Text {
		if entry >= 0 {
			by.Text[i] = int32(len(by.Symbols))
			by.Symbols = append(by.Symbols, Symbol{Name: strconv.Itoa(len(by.Symbols) + 1), Letter: -1})
		}
	}
	return &by
}

// Table returns the letter of each symbol under key, by the symbol's name.
func (r *Reading) Table(key []uint8) map[string]string {
	table := make(map[string]string, len(key))
	for symbol, letter := range key {
		table[r.Symbols[symbol].Name] = string(r.alphabet.Rune(letter))
	}
	return table
}

// Names returns the sorted names of the symbols for which pick is true.
func (r *Reading) Names(pick func(symbol int) bool) []string {
	names := []string{}
	for i, symbol := range r.Symbols {
		if pick(i) {
			names = append(names, symbol.Name)
		}
	}
	slices.Sort(names)
	return names
}
