package ngram

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Latin is the alphabet of English.
const Latin = "abcdefghijklmnopqrstuvwxyz"

// An Alphabet numbers a language's letters, in the order in which a cipher
// alphabet is written.
type Alphabet struct {
	letters []rune
	ascii   [128]int8 // a letter's number, or -1
}

// NewAlphabet returns the alphabet of the given letters, in their order.
func NewAlphabet(letters string) (*Alphabet, error) {
	a := &Alphabet{letters: []rune(norm.NFC.String(strings.ToLower(letters)))}
	if n := len(a.letters); n < 2 || n > MaxLetters {
		return nil, fmt.Errorf("an alphabet has 2 to %d letters, not %d", MaxLetters, n)
	}
	for i, r := range a.letters {
		if !unicode.IsLetter(r) {
			return nil, fmt.Errorf("%q in the alphabet is not a letter", r)
		}
		if slices.Index(a.letters, r) != i {
			return nil, fmt.Errorf("%q is in the alphabet twice", r)
		}
	}
	for r := range a.ascii {
		a.ascii[r] = int8(slices.Index(a.letters, unicode.ToLower(rune(r))))
	}
	return a, nil
}

// Len returns the number of letters.
func (a *Alphabet) Len() int { return len(a.letters) }

// Space returns the number of the word break, which follows the last letter's.
func (a *Alphabet) Space() uint8 { return uint8(len(a.letters)) }

func (a *Alphabet) String() string { return string(a.letters) }

// Rune returns a letter in lower case, or a space.
func (a *Alphabet) Rune(letter uint8) rune {
	if letter == a.Space() {
		return ' '
	}
	return a.letters[letter]
}

// Capital is unicode.ToUpper, unless that would be another letter's capital, as I is of both i and ı.
func Capital(r rune) rune {
	if capital := unicode.ToUpper(r); unicode.ToLower(capital) == r {
		return capital
	}
	return r
}

// Index returns the number of the letter r, in either case, or -1.
func (a *Alphabet) Index(r rune) int {
	if uint32(r) < 128 {
		return int(a.ascii[r])
	}
	return slices.Index(a.letters, unicode.ToLower(r))
}

// transliterations spells the letters that Unicode normalisation does not decompose.
var transliterations = map[rune]string{'ß': "ss", 'æ': "ae", 'œ': "oe", 'ø': "o", 'ł': "l", 'đ': "d", 'ı': "i", 'ς': "σ"}

// Append adds r to letters as the alphabet spells it, which may mean dropping
// an accent. It adds nothing if r is no letter of the alphabet's.
func (a *Alphabet) Append(letters []uint8, r rune) []uint8 {
	if i := a.Index(r); i >= 0 {
		return append(letters, uint8(i))
	}
	if r < 128 || !unicode.IsLetter(r) {
		return letters
	}
	parts, ok := transliterations[unicode.ToLower(r)]
	if !ok {
		parts = norm.NFKD.String(string(r))
	}
	for _, part := range parts {
		if i := a.Index(part); i >= 0 {
			letters = append(letters, uint8(i))
		}
	}
	return letters
}

// Encode returns the letters of text, with one Space between words and none at
// the ends. Case, accents and apostrophes are dropped.
func (a *Alphabet) Encode(text string) []uint8 {
	var letters []uint8
	for t := range a.tokens(text) {
		if !t.joined && len(t.word) > 0 && len(letters) > 0 {
			letters = append(letters, a.Space())
		}
		for _, letter := range t.word {
			if letter != a.Space() {
				letters = append(letters, letter)
			}
		}
	}
	return letters
}

// WithoutSpaces drops the Spaces from letters, in place.
func (a *Alphabet) WithoutSpaces(letters []uint8) []uint8 {
	return slices.DeleteFunc(letters, func(letter uint8) bool { return letter == a.Space() })
}

// Decode returns letters as lower-case text.
func (a *Alphabet) Decode(letters []uint8) string {
	runes := make([]rune, len(letters))
	for i, letter := range letters {
		runes[i] = a.Rune(letter)
	}
	return string(runes)
}

// alphabetOf picks the alphabet for training on texts. It is a to z, unless most
// of their letters are of another script; then it is that script's common letters.
func alphabetOf(texts []Text) string {
	const (
		sampleBytes = 1 << 20 // read from the start of each text
		minShare    = 1e-4    // of all letters; anything rarer is taken for a foreign word's
	)
	counts, total, latin := map[rune]int{}, 0, 0
	for _, text := range texts {
		for _, r := range norm.NFC.String(text.Text[:min(len(text.Text), sampleBytes)]) {
			if !unicode.IsLetter(r) {
				continue
			}
			total++
			if unicode.Is(unicode.Latin, r) {
				latin++
			} else {
				counts[unicode.ToLower(unicode.ToUpper(r))]++
			}
		}
	}
	if 2*latin >= total {
		return Latin
	}
	var letters []rune
	for r, n := range counts {
		if float64(n) >= minShare*float64(total) {
			letters = append(letters, r)
		}
	}
	slices.Sort(letters)
	return string(letters)
}
