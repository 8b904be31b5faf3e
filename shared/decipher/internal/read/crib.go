package read

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"lmcipher/shared/ngram"
)

// A Crib is text that is somewhere in the plaintext.
type Crib struct {
	letters []uint8
	breaks  []bool // whether a word break comes before each letter
}

// NewCrib reads a crib.
func NewCrib(a *ngram.Alphabet, text string) (Crib, error) {
	var c Crib
	// It is read as a puzzle is, so that both make the same of "s3cr3t".
	r := parse(norm.NFC.String(text), a, style{flag: strings.ContainsAny(text, "{_")})
	afterBreak, key := false, r.Places()
	for _, entry := range r.Text {
		if IsLetter(entry) {
			c.letters, c.breaks = append(c.letters, Letter(entry, key)), append(c.breaks, afterBreak && len(c.letters) > 0)
		}
		afterBreak = !IsLetter(entry) && entry != Apostrophe
	}
	if len(c.letters) == 0 {
		return c, fmt.Errorf("the crib %q has no letters", text)
	}
	return c, nil
}

// at calls match for each letter of the crib, laid on the puzzle from start, until one fails.
func (c Crib) at(r *Reading, start int, match func(entry int32, letter uint8) bool) bool {
	if !IsLetter(r.Text[start]) {
		return false
	}
	at := start
	for i, letter := range c.letters {
		afterBreak := false
		for ; at < len(r.Text) && !IsLetter(r.Text[at]); at++ {
			afterBreak = afterBreak || r.Text[at] != Apostrophe
		}
		if at == len(r.Text) || r.Spaced && c.breaks[i] != afterBreak {
			return false
		}
		if entry := r.Text[at]; entry < 0 && Letter(entry, nil) != letter || entry >= 0 && !match(entry, letter) {
			return false
		}
		at++
	}
	return true
}

// In reports whether the crib is in the plaintext that key gives.
func (c Crib) In(r *Reading, key []uint8) bool {
	for start := range r.Text {
		if c.at(r, start, func(symbol int32, letter uint8) bool { return key[symbol] == letter }) {
			return true
		}
	}
	return false
}

// Placements returns, for up to limit different places where the crib fits, the letters
// that each symbol may have if it is there.
func (c Crib) Placements(r *Reading, allowed Allowed, homophonic bool, limit int) (placements []Allowed) {
	seen := map[string]bool{}
	for start := 0; start < len(r.Text) && len(placements) < limit; start++ {
		var symbols []rune
		var letters []uint8
		fits := c.at(r, start, func(symbol int32, letter uint8) bool {
			for i, earlier := range symbols {
				if (earlier == symbol) != (letters[i] == letter) && (earlier == symbol || !homophonic) {
					return false
				}
			}
			symbols = append(symbols, symbol)
			letters = append(letters, letter)
			return allowed[symbol]>>letter&1 != 0
		})
		if fits && !seen[string(symbols)] {
			seen[string(symbols)] = true
			placement := slices.Clone(allowed)
			if c.at(r, start, func(symbol int32, letter uint8) bool { return placement.fix(symbol, letter, homophonic) }) {
				placements = append(placements, placement)
			}
		}
	}
	return placements
}
