package breaker

import (
	"math"
	"slices"
	"unicode"

	"lmcipher/shared/internal/share"
	"lmcipher/shared/ngram"
)

// Letters is the size of the alphabet. Other stands for any character that is not in it.
const (
	Letters = 26
	Other   = 26
)

// The letters that some ciphers treat specially.
const (
	I = 'i' - 'a'
	J = 'j' - 'a'
	X = 'x' - 'a'
)

// A Text is a ciphertext, and what its search is given.
type Text struct {
	*Language
	Source string
	// Letters are those of Source, and Counts says how often each occurs.
	Letters []uint8
	Counts  [Letters]int
	// Signs counts the characters that are neither letters nor blank.
	Signs int
	// Reversed says that Source is the input written backwards.
	Reversed bool
	// Only, if not empty, is the one cipher whose keys are wanted.
	Only string
	// Expired reports whether time is up. Any goroutine may call it.
	Expired func() bool
	// Share, if not nil, lets other processes take steps of the search.
	Share share.Func
}

// NewText counts the characters of a ciphertext. A search needs the Language and Expired too.
func NewText(source string) *Text {
	t := &Text{Source: source}
	for _, r := range source {
		if letter := LetterOf(r); letter != Other {
			t.Letters = append(t.Letters, letter)
			t.Counts[letter]++
		} else if !unicode.IsSpace(r) {
			t.Signs++
		}
	}
	return t
}

// LetterOf returns the number of a letter in either case, or Other.
func LetterOf(r rune) uint8 {
	if r |= 'a' - 'A'; 'a' <= r && r <= 'z' {
		return uint8(r - 'a')
	}
	return Other
}

// Capitals writes letters as text.
func Capitals(letters []uint8) string {
	text := make([]byte, len(letters))
	for i, letter := range letters {
		text[i] = 'A' + letter
	}
	return string(text)
}

// All is more letters than any text has.
const All = 1 << 28

// First returns up to n items from the start of a slice.
func First[T any](items []T, n int) []T { return items[:min(n, len(items))] }

// Pad returns letters with enough of x after them to make whole blocks.
func Pad(letters []uint8, block int) []uint8 {
	return slices.Concat(letters, slices.Repeat([]uint8{X}, (block-len(letters)%block)%block))
}

// Wants reports whether keys of a cipher are wanted.
func (t *Text) Wants(cipher string) bool { return t.Only == "" || t.Only == cipher }

// InPlace is the Layout of a cipher that changes each letter where it stands.
func (t *Text) InPlace() string { return t.Source }

// Distinct returns the number of different letters.
func (t *Text) Distinct() (n int) {
	for _, count := range t.Counts {
		n += min(count, 1)
	}
	return n
}

// NotInLetters says why the text is not written in the letters of the alphabet, or returns "".
func (t *Text) NotInLetters() string {
	const long, fewest = 60, 12 // so many letters of any of these ciphers hold at least so many different ones
	switch n := len(t.Letters); {
	case n < 4 || 2*t.Signs > n:
		return "it is not written in letters"
	case n >= long && t.Distinct() < fewest:
		return "it has too few different letters"
	}
	return ""
}

// statisticsSample is the number of letters from which statistics are taken.
const statisticsSample = 6000

// Coincidence returns the index of coincidence at a period: the chance that two letters
// are equal if they are a multiple of period apart. It is about 0.066 for English under
// one alphabet, and 0.038 for random letters.
func (t *Text) Coincidence(period int) float64 {
	letters, equal, pairs := First(t.Letters, statisticsSample), 0, 0
	for column := range period {
		var counts [Letters]int
		for i, seen := column, 0; i < len(letters); i, seen = i+period, seen+1 {
			equal, pairs = equal+counts[letters[i]], pairs+seen
			counts[letters[i]]++
		}
	}
	return float64(equal) / float64(max(1, pairs))
}

// LongestPeriod is the longest key that is looked for. With ReliableRows letters under each
// letter of a key, statistics show whether its period is right.
const (
	LongestPeriod = 100
	ReliableRows  = 20
)

// Period returns the period that the index of coincidence shows, or 0. Multiples of the
// period do as well as it does, so it is the shortest that is nearly the best.
func (t *Text) Period() int {
	// The index must be that of one alphabet, nearly the best, and a gain over that of the whole text.
	const oneAlphabet, nearly, gain = 0.056, 0.88, 1.08
	indexes := []float64{0}
	for p := 1; p <= min(LongestPeriod, len(t.Letters)/ReliableRows); p++ {
		indexes = append(indexes, t.Coincidence(p))
	}
	least := max(oneAlphabet, nearly*slices.Max(indexes))
	if p := slices.IndexFunc(indexes, func(index float64) bool { return index >= least }); p > 1 && indexes[p] > gain*indexes[1] {
		return p
	}
	return 0
}

// Dependence says how many times more often pairs of letters repeat than they would if
// their two letters were independent. The pairs are distance apart, and start at the
// places that pick accepts. Neighbours in English give about 1.7 under any simple
// substitution, and 1 once they are transposed.
func (t *Text) Dependence(distance int, pick func(i int) bool) float64 {
	letters := First(t.Letters, statisticsSample)
	var pairs [Letters][Letters]int
	var firsts, seconds [Letters]int
	var n, equalPairs, equalFirsts, equalSeconds int
	for i := 0; i+distance < len(letters); i++ {
		if a, b := letters[i], letters[i+distance]; pick(i) {
			n, equalPairs, equalFirsts, equalSeconds = n+1, equalPairs+pairs[a][b], equalFirsts+firsts[a], equalSeconds+seconds[b]
			pairs[a][b]++
			firsts[a]++
			seconds[b]++
		}
	}
	return float64(equalPairs) * float64(n*(n-1)/2) / max(1, float64(equalFirsts)*float64(equalSeconds))
}

// NeighbourDependence is the Dependence of all neighbouring letters.
func (t *Text) NeighbourDependence() float64 { return t.Dependence(1, func(int) bool { return true }) }

// HasPlainFrequencies reports whether letters are about as common as they are in the language.
func (l *Language) HasPlainFrequencies(letters []uint8) bool {
	// Prose costs about 4.2 bits a letter without context, and random letters 5.6. The
	// margin, in bits times the root of the length, is about three standard deviations.
	const mostBits, margin = 4.4, 3.5
	letters = First(letters, statisticsSample)
	n := float64(len(letters))
	return float64(l.SingleCost(letters))/ngram.Bit <= float64(mostBits*n)+float64(margin*math.Sqrt(n))
}
