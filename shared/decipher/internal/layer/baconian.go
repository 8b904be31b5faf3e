package layer

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// Bacon's own alphabet has no j or v. Each letter is written as its place in five bits.
const baconsAlphabet, baconBits = "abcdefghiklmnopqrstuwxyz", 5

// A division puts each symbol of a text in one of two classes.
type division struct {
	bits []uint8
	cost ngram.Cost
	// forced says that the text has just two symbols, so that no search has fitted the division to it.
	forced bool
	// byCase says that the classes are capitals and small letters.
	byCase bool
}

// spell returns the letters that bits give, with Other for a number that is past the alphabet.
func spell(bits []uint8, flip uint8, alphabet string) []uint8 {
	letters := make([]uint8, len(bits)/baconBits)
	for i := range letters {
		place := 0
		for _, bit := range bits[i*baconBits:][:baconBits] {
			place = place<<1 | int(bit^flip)
		}
		if letters[i] = breaker.Other; place < len(alphabet) {
			letters[i] = alphabet[place] - 'a'
		}
	}
	return letters
}

// decodeBaconian tries two symbols, the case of letters, and two classes of several symbols.
func decodeBaconian(text string, language func() *breaker.Language) []Decoding {
	const fewest, lettersPerError, keep, fewestByCase = 4, 40, 2, 12
	best := breaker.NewBest[Decoding](keep, breaker.NoLimit)
	for _, d := range divisions(text, language) {
		for _, alphabet := range [...]string{baconsAlphabet, ngram.Latin} {
			for flip := range uint8(2) {
				letters := spell(d.bits, flip, alphabet)
				// A message may be shorter than the text that carries it, which then goes on in one class.
				if end := len(strings.TrimRight(string(letters), "\x00")); end+3 <= len(letters) {
					letters = letters[:end]
				}
				if len(letters) < fewest || bytes.Count(letters, []uint8{breaker.Other})*lettersPerError > len(letters) || language() == nil {
					continue
				}
				sample := breaker.First(letters, baconSample)
				cost := language().Cost(sample) / ngram.Cost(len(sample))
				reads := cost <= breaker.Readable+ngram.Bit/2
				if !d.forced && !reads {
					continue
				}
				// Under another cipher, only the use of the last two letters shows which alphabet it is.
				best.Add(min(cost, breaker.Readable+ngram.Bit), Decoding{
					Title: "Baconian", Text: strings.ReplaceAll(strings.ToLower(breaker.Capitals(letters)), string(rune('A'+breaker.Other)), "\uFFFD"),
					Cost: 2*ngram.Bit + d.cost, MergesJV: reads && alphabet == baconsAlphabet,
					Evident: d.forced && reads || d.byCase && cost < breaker.Readable && len(letters) >= fewestByCase,
				})
			}
		}
	}
	return best.Items()
}

// baconSample is the number of letters by which a decoding is judged.
const baconSample = 60

func divisions(text string, language func() *breaker.Language) (all []division) {
	const mostKinds, mixed, caseCost = 12, 6, 3 * ngram.Bit // mixed: each case is at least one letter in so many
	symbols, kinds := symbolsOf(text, mostKinds, false)
	if folded, two := symbolsOf(text, 2, true); len(two) == 2 && len(kinds) != 2 {
		all = append(all, division{bits: folded, forced: true})
	}
	if len(kinds) == 2 {
		return []division{{bits: symbols, forced: true}}
	}
	var cases []uint8
	capitals := 0
	for _, r := range text {
		if unicode.IsUpper(r) {
			cases, capitals = append(cases, 1), capitals+1
		} else if unicode.IsLower(r) {
			cases = append(cases, 0)
		}
	}
	if mixed*min(capitals, len(cases)-capitals) > len(cases) {
		all = append(all, division{bits: cases, cost: caseCost, byCase: true})
	}
	if len(kinds) > 2 && len(symbols)%baconBits == 0 && len(symbols) > baconBits*len(kinds) && language() != nil {
		all = append(all, bestDivision(symbols, len(kinds), language()))
	}
	return all
}

// bestDivision tries every way to put the kinds of symbol in two classes.
func bestDivision(symbols []uint8, kinds int, language *breaker.Language) division {
	divide := func(symbols []uint8, classes int) []uint8 {
		bits := make([]uint8, len(symbols))
		for i, symbol := range symbols {
			bits[i] = uint8(classes >> symbol & 1)
		}
		return bits
	}
	best := breaker.NewBest[int](1, breaker.NoLimit)
	for classes := 1; classes < 1<<kinds-1; classes++ {
		bits := divide(breaker.First(symbols, baconBits*baconSample), classes)
		for _, alphabet := range [...]string{baconsAlphabet, ngram.Latin} {
			letters := spell(bits, 0, alphabet)
			best.Add(language.Cost(letters)+ngram.Cost(bytes.Count(letters, []uint8{breaker.Other}))*2*breaker.Readable, classes)
		}
	}
	return division{bits: divide(symbols, best.Items()[0]), cost: ngram.Cost(kinds) * ngram.Bit}
}

// symbolsOf numbers the characters of a text that are not blank, in order of first use. It
// returns nil if there are more than most kinds.
func symbolsOf(text string, most int, foldCase bool) (symbols []uint8, kinds []rune) {
	for _, r := range text {
		if foldCase {
			r = unicode.ToUpper(r)
		}
		if unicode.IsSpace(r) || unicode.Is(unicode.Variation_Selector, r) {
			continue
		}
		if !slices.Contains(kinds, r) {
			if kinds = append(kinds, r); len(kinds) > most {
				return nil, nil
			}
		}
		symbols = append(symbols, uint8(slices.Index(kinds, r)))
	}
	return symbols, kinds
}

// encodeBaconian uses Bacon's own alphabet.
func encodeBaconian(text string) (string, error) {
	var groups []string
	for _, r := range strings.NewReplacer("j", "i", "v", "u").Replace(strings.ToLower(text)) {
		if place := strings.IndexRune(baconsAlphabet, r); place >= 0 {
			groups = append(groups, fmt.Sprintf("%05b", place))
		} else if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return "", fmt.Errorf("the Baconian cipher has only the letters a to z, and no %q", r)
		}
	}
	return strings.NewReplacer("0", "A", "1", "B").Replace(strings.Join(groups, " ")), nil
}
