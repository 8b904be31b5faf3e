package lesson

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A classical cipher works on words of a to z, under a key drawn uniformly.
type classical struct {
	encrypt func(word string, key uint64) string
	// likelihood returns the chance that a random key turns the word into the ciphertext, which is of the same length.
	likelihood func(word, ciphertext string) float64
}

var classicalCiphers = map[string]classical{
	"caesar": {
		func(word string, key uint64) string { return Caesar(word, int(key%letters)) },
		func(word, ciphertext string) float64 {
			if Caesar(word, int(ciphertext[0])-int(word[0])) != ciphertext {
				return 0
			}
			return 1.0 / letters
		},
	},
	"substitution": {
		func(word string, key uint64) string {
			alphabet := rand.New(rand.NewPCG(key, 0)).Perm(letters)
			return strings.Map(func(c rune) rune { return 'a' + rune(alphabet[c-'a']) }, word)
		},
		func(word, ciphertext string) float64 {
			chance, unusedLetters := 1.0, float64(letters)
			for i := range len(word) {
				first := strings.IndexByte(word, word[i])
				if first != strings.IndexByte(ciphertext, ciphertext[i]) {
					return 0
				} else if first == i {
					chance, unusedLetters = chance/unusedLetters, unusedLetters-1
				}
			}
			return chance
		},
	},
	"pad": {
		func(word string, key uint64) string {
			pad := rand.New(rand.NewPCG(key, 0))
			return strings.Map(func(c rune) rune { return 'a' + (c-'a'+pad.Int32N(letters))%letters }, word)
		},
		func(word, _ string) float64 { return math.Pow(letters, -float64(len(word))) },
	},
}

// A Candidate is a word that Alice might send, and how likely Eve thinks it.
type Candidate struct {
	Word   string  `json:"word"`
	Chance float64 `json:"chance"`
}

// Odds is what one ciphertext does to Eve's beliefs.
type Odds struct {
	Ciphertext string      `json:"ciphertext"`
	After      []Candidate `json:"after"`
}

// Reveal encrypts before[sent] with the cipher "caesar", "substitution" or "pad",
// and updates the chances of the candidates by Bayes' rule, from the ciphertext alone.
func Reveal(cipher string, before []Candidate, sent int, key uint64) (Odds, error) {
	c, ok := classicalCiphers[cipher]
	if !ok {
		return Odds{}, fmt.Errorf("there is no cipher %q", cipher)
	}
	if sent < 0 || sent >= len(before) {
		return Odds{}, errors.New("the word that is sent is not among the candidates")
	}
	for _, b := range before {
		if checkMessage(b.Word) != nil || strings.Trim(b.Word, "abcdefghijklmnopqrstuvwxyz") != "" || !(b.Chance > 0) {
			return Odds{}, fmt.Errorf("the candidate %q is not a short word of a to z with a chance above 0", b.Word)
		}
	}
	odds, total := Odds{Ciphertext: c.encrypt(before[sent].Word, key), After: make([]Candidate, len(before))}, 0.0
	for i, b := range before {
		if odds.After[i].Word = b.Word; len(b.Word) == len(odds.Ciphertext) {
			odds.After[i].Chance = b.Chance * c.likelihood(b.Word, odds.Ciphertext)
		}
		total += odds.After[i].Chance
	}
	for i := range odds.After {
		odds.After[i].Chance /= total
	}
	return odds, nil
}
