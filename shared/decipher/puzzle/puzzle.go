// Package puzzle makes cryptograms, and holds what a maker and a solver share:
// the clean form of a saved text, and the cells in which it is laid out.
package puzzle

import (
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"lmcipher/shared/text"
)

// MaxSize is the size of the largest puzzle, in bytes.
const MaxSize = 4 << 20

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

// A Cell is a piece of the input, and what it becomes in the answer. Text is empty
// for a restored word break, and Plain for spacing that meant nothing.
type Cell struct {
	Text string `json:"text"`
	// Symbol is the name of the symbol that Text is, if it is one.
	Symbol string `json:"symbol,omitempty"`
	Plain  string `json:"plain"`
	// Mark, in a solver's answer, says why Plain is not simply what the key gives: "unsure"
	// for a letter that may be wrong, "digits" for digits that are left alone, and for a
	// stretch that the key does not cover "clear", "own-key" or "unread".
	Mark string `json:"mark,omitempty"`
}
