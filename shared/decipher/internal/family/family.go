// Package family is what a kind of cipher must provide to be solved, and what it is
// given in return. A family proposes keys and says what they cost. The [Pool] scores
// their plaintexts, and the solver reads the input, judges and reports.
//
// The answers of all families are compared in one unit: the bits of the plaintext
// under the language model, plus those of the key and of the family.
package family

import (
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/internal/share"
	"lmcipher/shared/ngram"
)

// A Family is a kind of cipher.
type Family interface {
	// Homophonic reports whether a letter may have several symbols. Such a key can
	// be fitted to almost any text, so it is judged more strictly.
	Homophonic() bool
	// Cost is a cheap test of whether the problem could be of this family. It returns
	// what it costs to assume so, or an error that says why it cannot be.
	Cost(Problem) (ngram.Cost, error)
	// Start returns an empty pool with the family's search, or says why no key fits the hints.
	Start(Problem) (*Pool, error)
}

// A Search looks for the keys of one problem. A key is any bytes that the family likes.
// Its work must depend on the problem alone, so that its answer is the same everywhere.
type Search interface {
	// Run adds keys to the pool. It is called with effort 0, and then, while doubt
	// remains, with each further effort below Efforts.
	Run(effort int)
	// Letters returns the letter that key gives each symbol of the pool's reading.
	Letters(key []uint8) []uint8
	// KeyCost is the negative log probability that a setter picks key.
	KeyCost(key []uint8) ngram.Cost
	// Describe returns key as a user is shown it.
	Describe(key []uint8) Description
}

// Efforts is the number of times that a search can be run, each longer than the last.
const Efforts = 3

// A Climber is a Search that can list the keys near a given one, for a rescorer to choose among.
type Climber interface {
	// Climb adds the keys one step from c's to the pool, and returns the best of them, or c.
	Climb(c *Candidate) *Candidate
}

// A Problem is one reading of a puzzle in one language, and what the user knows of it.
type Problem struct {
	Reading *read.Reading
	Model   *ngram.Model
	Rules   read.Rules
	Cribs   []read.Crib
	// Alphabet, if not empty, insists on a kind of keyword alphabet.
	Alphabet string
	// English returns the English model, or nil: setters often key another language with an English word.
	English func() *ngram.Model
	// Expired reports whether time is up. A search then ends as soon as it has some key.
	Expired func() bool
	// Share, if not nil, lets other processes take steps of the search.
	Share share.Func
}

// A Description is a key as a user is shown it. Its fields are those of decipher.Answer.
type Description struct {
	Key                     map[string]string
	Alphabet, Keyword, Rule string
	Shift, Multiplier       int
}
