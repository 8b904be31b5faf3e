package charcode

import (
	"strings"
	"unicode"
)

// A Sign is how much a text looks garbled, before any search.
type Sign int

const (
	// NoSign is for text whose words have the shapes of words, as a cryptogram's do.
	NoSign Sign = iota
	// OddWords is for text in which some words have digits or punctuation where letters should be, or which has private-use characters.
	OddWords
	// OddThroughout is for text in which most words do, with more different symbols than an alphabet has.
	OddThroughout
	// Codes is for text with control characters or (cid:N), which no cryptogram has.
	Codes
)

// Detect looks for signs of garbling, in far less time than a search takes.
func Detect(text string) Sign {
	const sample, alphabet = 2000, 30 // bytes, and symbols
	if hasCodes(text) {
		return Codes
	}
	hasPrivateUse := strings.ContainsFunc(text, isPrivateUse)
	text = text[:min(len(text), sample)]
	counts, length, commonest := map[rune]int{}, 0, 0
	for _, r := range text {
		counts[r]++
		length, commonest = length+1, max(commonest, counts[r])
	}
	odd, letters, inOddWords := 0, 0, 0
	for word := range strings.FieldsSeq(text) {
		if n := oddities(word); n > 0 {
			odd, inOddWords = odd+n, inOddWords+len(word)
		}
	}
	for r := range counts {
		if !unicode.IsDigit(r) && !unicode.IsSpace(r) {
			letters++
		}
	}
	switch {
	case odd == 0 && !hasPrivateUse || letters < 8:
		return NoSign
	case len(counts) > alphabet && 16*odd > length && 2*inOddWords > len(text) && 11*commonest > length: // the commonest may be the space
		return OddThroughout
	}
	return OddWords
}

func hasCodes(text string) bool {
	if hasSpeltCodes(text) {
		return true
	}
	// Ctrl-Z ends some files, and private-use characters may be a cryptogram's symbols.
	return strings.ContainsFunc(strings.TrimRight(text, "\x1a \t\r\n"), func(r rune) bool {
		return (r < ' ' || r > '~' && r <= controlPictures+' ') && isSuspect(r)
	})
}

// oddities counts the characters of a word that are out of place in prose.
func oddities(word string) (n int) {
	word = strings.TrimRight(strings.TrimLeft(word, "\"'([‘“„«»¿¡"), "\"')]’”“«».,;:!?…")
	if !strings.ContainsFunc(word, func(r rune) bool { return !strings.ContainsRune("0123456789.,:/-–—%$", r) }) {
		return 0
	}
	var last rune
	for _, r := range word {
		if unicode.IsUpper(r) && unicode.IsLower(last) || !unicode.IsLetter(r) && !strings.ContainsRune("'’-–—", r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Latin, r) {
			n++
		}
		last = r
	}
	return n
}
