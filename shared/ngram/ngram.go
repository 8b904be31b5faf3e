// Package ngram holds the language models that solve ciphers: smoothed letter
// models, with and without spaces, and a word model that can spell the words
// that it does not know.
//
// Call [Load] on a model file, or [Train] on text. [Letters.Bits],
// [Letters.Next] and [Letters.Sample] give normalised probabilities. Searches
// use the integer costs beneath them, so that they give the same answer on
// every platform. A Model is safe for concurrent use.
package ngram

import "math"

// The limits of a model.
const (
	// MaxOrder is the length of the longest letter n-gram.
	MaxOrder = 7
	// MaxLetters is the size of the largest alphabet. It leaves room for the space in a 64-bit set of letters.
	MaxLetters = 62
	// MaxWordLength is the most letters in a word of a lexicon.
	MaxWordLength = 30
	// MaxFileSize is the size of the largest model file, in bytes.
	MaxFileSize = 256 << 20
)

// A Cost is a negative log probability, in units of 1/Bit of a bit.
type Cost = int32

// Bit is one bit as a Cost: the cost of a probability of one half.
const Bit = 8

// CostOf returns the cost of probability p.
func CostOf(p float64) Cost { return Cost(math.Round(-Bit * math.Log2(max(p, 1e-300)))) }

// byteCost is CostOf clamped to the one byte that a file stores it in.
func byteCost(p float64) uint8 { return uint8(min(max(CostOf(p), 0), math.MaxUint8)) }

// probability undoes byteCost.
var probability = func() (p [256]float64) {
	for c := range p {
		p[c] = math.Exp2(-float64(c) / Bit)
	}
	return p
}()

// A Model is one language. It is unpacked piece by piece, as it is used.
type Model struct {
	// Name is the language's code, or whatever its trainer chose.
	Name     string
	Alphabet *Alphabet

	file             []byte
	spaced, unspaced func() *Letters
	words            func() *Words
}

// Letters returns the letter model of text with, or without, its spaces.
func (m *Model) Letters(spaces bool) *Letters {
	if spaces {
		return m.spaced()
	}
	return m.unspaced()
}

// Words returns the word model.
func (m *Model) Words() *Words { return m.words() }

// File returns what Load reads. The caller must not change it.
func (m *Model) File() []byte { return m.file }
