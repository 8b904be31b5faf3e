package read

import (
	"slices"
	"strconv"
	"unicode/utf8"
)

// placeSymbols finds where each symbol stands in the alphabet: a letter in its
// own place, and a number counted from 1, or from 0 if there is one.
func (r *Reading) placeSymbols() {
	_, fromZero := r.numbers["0"]
	for i, symbol := range r.Symbols {
		place := -1
		if n, err := strconv.Atoi(symbol.Name); err == nil && (r.style.kind == numbers || r.style.kind == digitPairs) {
			place = n - 1
			if fromZero {
				place = n
			}
		} else if c, size := utf8.DecodeRuneInString(symbol.Name); size == len(symbol.Name) {
			place = r.alphabet.Index(c)
		}
		if place >= r.alphabet.Len() {
			place = -1
		}
		r.Symbols[i].Letter = place
	}
}

// Places returns each symbol's place in the alphabet, or nil unless each has one of its own.
func (r *Reading) Places() []uint8 {
	var places []uint8
	for _, symbol := range r.Symbols {
		if symbol.Letter < 0 || slices.Contains(places, uint8(symbol.Letter)) {
			return nil
		}
		places = append(places, uint8(symbol.Letter))
	}
	return places
}

// NameOf returns the name of the symbol at a place in the alphabet, whether or not
// the puzzle has it, or "" if it cannot be told.
func (r *Reading) NameOf(place uint8) string {
	for _, symbol := range r.Symbols {
		if symbol.Letter == int(place) {
			return symbol.Name
		}
	}
	if r.style.kind > anyLetters || r.style.cased {
		return ""
	}
	return r.style.name(string(r.alphabet.Rune(place)))
}
