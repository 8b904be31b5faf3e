// Package puzzle reads cryptograms as people bring them, and makes them.
//
// What counts as a symbol, and whether spaces mean anything, is often unclear
// until a puzzle is solved. So [Readings] offers each plausible [Reading], in
// turn. A Reading takes hints, and puts a key's plaintext back into
// the layout of the input. [Make] is the inverse.
package puzzle

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lmcipher/shared/ngram"
	"lmcipher/shared/text"
)

// MaxSize is the size of the largest puzzle, in bytes.
const MaxSize = 4 << 20

// The entries of [Reading.Text] that are not symbols. All but an Apostrophe part words.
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
	// FarFetched says that only a clear solution should make one believe this reading.
	FarFetched bool
	// Cased says that capitals were taken for symbols of their own.
	Cased bool
	// Blanked says that a symbol was taken for the space. If that is right, the
	// reading before this one may still read fairly well, with a letter for each space.
	Blanked bool
	// StrayMarks says that punctuation stands where letters would, as in "djp[". Readings
	// with MarksAsSymbols follow one of letters, and take some of its punctuation for symbols.
	StrayMarks, MarksAsSymbols bool

	alphabet *ngram.Alphabet
	style    style
	source   string
	spans    []span // where each entry of Text lies in source
	numbers  map[string]int32
	// Between tokens, joint usually parts letters, and parting words.
	joint, parting string
}

type span struct{ start, end int32 }

// A Symbol is what stands for a letter.
type Symbol struct {
	Name string
	// Letter is the symbol's own place in the alphabet, or -1 if it has none.
	Letter int
	// Doubtful says that it occurs only in words that are partly digits.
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

// ErrEmpty is the error for input with nothing to solve.
var ErrEmpty = errors.New("the input is empty")

// Clean returns a saved file as the text that the rest of the package takes:
// composed, with plain line ends, and no blank space at the end.
func Clean(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", fmt.Errorf("the input is past the limit of %d MiB", MaxSize>>20)
	}
	s, err := text.Decode(data)
	if err != nil {
		return "", err
	}
	s = strings.TrimRightFunc(s, func(r rune) bool { return unicode.IsSpace(r) || r == endOfFile })
	if strings.ContainsFunc(s, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return "", errors.New("the input holds control characters, so it is binary data and not text")
	}
	if s == "" {
		return "", ErrEmpty
	}
	s = text.LineFeeds(s)
	blank := len(s) - len(strings.TrimLeftFunc(s, unicode.IsSpace))
	return norm.NFC.String(s[strings.LastIndexByte(s[:blank], '\n')+1:]), nil
}

// endOfFile is Ctrl-Z, which some Windows tools append.
const endOfFile = 0x1a
