// Package breaker is what a family of ciphers must provide if its key is more than a
// table of symbols, and the tools that the searches of such families share.
//
// These ciphers work on the letters a to z, numbered from 0, whatever the language.
// A family proposes keys and says what they cost in bits. It neither judges their
// plaintexts nor lays them out. Its work depends on the text alone, so that its
// answer is the same on every machine.
package breaker

import (
	"math/rand/v2"

	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
)

// A Family is some related ciphers that one search breaks.
type Family interface {
	// Ciphers lists the ciphers of the family.
	Ciphers() []Cipher
	// RuleOut is a cheap test. It says why the text cannot be of this family, or returns "".
	RuleOut(t *Text) string
	// Search returns the likeliest keys that it finds at an effort.
	Search(t *Text, effort Effort) []Key
}

// A Peeler is a Family that can find its key from statistics alone, when what lies
// under it is another cipher and not language.
type Peeler interface {
	// Peel returns a few keys, the likeliest first. The Layout of each is the inner ciphertext.
	Peel(t *Text) []Key
}

// An Effort is how long a search may take.
type Effort int

// A Quick search takes some milliseconds. A Thorough one may take a second, and need not repeat the quick one's work.
const (
	Quick Effort = iota
	Thorough
)

// A Cipher is one kind of cipher.
type Cipher struct {
	// Name is what users call it in options and JSON.
	Name string
	// Keywords is how many words its key is made from.
	Keywords int
	// DrawsOwnKey says that Encipher is given only the keywords that the user chose, if any.
	DrawsOwnKey bool
	// InPlace says that it changes each letter where it stands, so that a puzzle can keep its word breaks.
	InPlace bool
	// Encipher draws what the keywords leave open of a key. It returns the key, without
	// its functions, and the ciphertext in capitals. Its error is for the user.
	Encipher func(plain []uint8, keywords [][]uint8, random *rand.Rand) (Key, string, error)
}

// A Key is one way to decipher a text.
type Key struct {
	// Cipher is a [Cipher.Name], and Rule the cipher and the key in words, as in "Vigenère, key HARBOUR".
	Cipher, Rule string
	Settings
	// Cost is the negative log probability that a setter who uses the family picks this key.
	Cost ngram.Cost
	// Decipher returns the first n letters of the plaintext, or all if it is shorter, in a new slice.
	Decipher func(n int) []uint8 `json:"-"`
	// Layout, if not nil, returns a text whose letters the plaintext's replace, one for one.
	Layout func() string `json:"-"`
	// MergesJ says that j was written as i, Padded that nulls may fill the last block, and
	// SplitsDoubles that an x parts two equal letters.
	MergesJ, Padded, SplitsDoubles bool
	// OrderInDoubt says that the plaintext is joined from so many parts, each of which reads by itself, that some may be out of order.
	OrderInDoubt bool
}

// Settings are the parts of a key. They convert to the public puzzle.Settings, which describes them.
type Settings struct {
	Keyword, AlphabetKeyword string
	Period, Offset           int
	Columns                  []int
	Square, Labels           []string
	Matrix                   [][]int
	Alphabets                []string
}

// Parallel calls work for 0 to n-1 on all cores, and returns the results in order.
func Parallel[T any](n int, work func(i int) T) []T {
	results := make([]T, n)
	kernel.AllThreads().Each(n, func(_, i int) { results[i] = work(i) })
	return results
}
