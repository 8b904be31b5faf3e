package gpt

import (
	"bytes"
	"unicode"
	"unicode/utf8"
)

type class int

const (
	other class = iota
	letter
	number
	space
)

// classify returns the class and size of text's first character. A byte that is
// not valid UTF-8 is a character of its own, of class other.
func classify(text []byte) (class, int) {
	r, size := utf8.DecodeRune(text)
	switch {
	case unicode.IsLetter(r):
		return letter, size
	case unicode.IsNumber(r):
		return number, size
	case unicode.IsSpace(r):
		return space, size
	}
	return other, size
}

var contractions = bytes.Fields([]byte("'s 't 're 've 'm 'll 'd"))

// wordLength returns the length of the first word of text, by GPT-2's rule: a
// contraction, or an optional space and a run of one class, or a run of white
// space that leaves its last character to the word that follows. Go's regexp
// has no look-ahead for that last case.
func wordLength(text []byte) int {
	for _, c := range contractions {
		if bytes.HasPrefix(text, c) {
			return len(c)
		}
	}
	n, last := 0, 0
	if text[0] == ' ' && len(text) > 1 {
		n = 1
	}
	kind, _ := classify(text[n:])
	for n < len(text) {
		c, size := classify(text[n:])
		if c != kind {
			break
		}
		last, n = n, n+size
	}
	if kind == space && n < len(text) && last > 0 {
		return last
	}
	return n
}
