package ngram

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A Word is the number of a word in a model's lexicon, or of one of the tokens below.
type Word int32

// The tokens that are not in the lexicon.
const (
	Unknown Word = iota // a word that has to be spelt
	Stop                // the end of a sentence
	Pause               // a comma, or the like
	Number              // a run of digits
	firstWord

	// None is the lack of a token, and so of context.
	None Word = -1
)

// Mark returns the token for a character outside words: Stop, Pause, Number or None.
func Mark(r rune) Word {
	switch {
	case strings.ContainsRune(".!?…", r):
		return Stop
	case strings.ContainsRune(",;:—–()", r):
		return Pause
	case unicode.IsDigit(r):
		return Number
	}
	return None
}

// IsApostrophe reports whether r is one of the characters typed for an apostrophe.
func IsApostrophe(r rune) bool { return strings.ContainsRune("'’‘ʼ`´′", r) }

// IsEnding reports whether an apostrophe belongs to the n letters after it, as in
// "we" "'ll", and not to those before it, as in "l'" "homme". A word is cut
// at each apostrophe by this rule, which needs no key.
func IsEnding(n int) bool { return n <= 2 }

// A Shape is the way in which a word is usually capitalised.
type Shape uint8

// The shapes.
const (
	Lower Shape = iota
	Title
	Upper
	shapes
)

// A token is a word or a mark. In a word, the alphabet's Space is the apostrophe.
type token struct {
	word   []uint8 // valid until the next token
	mark   Word    // if word is empty
	shape  Shape
	joined bool // only an apostrophe separates it from the word before
}

// tokens cuts text into words and marks. Of a run of marks it gives the first.
func (a *Alphabet) tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		var word []uint8
		capitals, marked := 0, false
		flush := func() bool {
			if n := len(word); n > 0 && word[n-1] == a.Space() {
				word = word[:n-1]
			}
			if len(word) == 0 {
				return true
			}
			shape := Shape(min(capitals, int(Title)))
			if capitals > 1 && capitals == len(word) {
				shape = Upper
			}
			ok := a.splitAtApostrophes(word, shape, yield)
			word, capitals, marked = word[:0], 0, false
			return ok
		}
		for _, r := range norm.NFC.String(text) {
			before := len(word)
			switch word = a.Append(word, r); {
			case len(word) > before:
				if unicode.IsUpper(r) {
					capitals++
				}
			case r != ' ' && before > 0 && word[before-1] != a.Space() && IsApostrophe(r):
				word = append(word, a.Space())
			case r >= 128 && unicode.In(r, unicode.Mn, unicode.Cf): // a loose accent, or a soft hyphen
			case !flush():
				return
			case r != ' ' && !marked && Mark(r) != None:
				marked = true
				if !yield(token{mark: Mark(r)}) {
					return
				}
			}
		}
		flush()
	}
}

// splitAtApostrophes yields the pieces of a word that may hold apostrophes.
func (a *Alphabet) splitAtApostrophes(word []uint8, shape Shape, yield func(token) bool) bool {
	for joined := false; len(word) > 0; joined, shape = true, Lower {
		end := slices.Index(word[1:], a.Space()) + 1
		if end == 0 {
			end = len(word)
		} else {
			after := slices.Index(word[end+1:], a.Space())
			if after < 0 {
				after = len(word) - end - 1
			}
			if !IsEnding(after) {
				end++
			}
		}
		if !yield(token{word: word[:end], shape: shape, joined: joined}) {
			return false
		}
		word = word[end:]
	}
	return true
}
