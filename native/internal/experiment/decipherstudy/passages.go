// Package decipherstudy has Ravi and Knight's experiments: Accuracy and Equivocation.
package decipherstudy

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"lmcipher/native/internal/experiment"
	"lmcipher/shared/decipher/exact"
	"lmcipher/shared/ngram"
)

// maxPassage bounds the length of a cipher, in characters.
const maxPassage = 10_000

// Ciphers says which ciphers a study of decipherment is run on.
type Ciphers struct {
	Model *ngram.Model
	// Text is what the plaintexts are cut from. If it is empty, the built-in English is.
	Text string
	// A length counts letters and spaces. Each gets Trials ciphers.
	Lengths []int
	Trials  int
}

func (c Ciphers) check() error {
	switch {
	case c.Trials < 1:
		return errors.New("there must be at least one trial")
	case float64(c.Trials)*float64(len(c.Lengths)) > experiment.MaxTrials/10:
		return fmt.Errorf("that is more than the limit of %d ciphers", experiment.MaxTrials/10)
	case len(c.Lengths) == 0 || slices.Min(c.Lengths) < 1 || slices.Max(c.Lengths) > maxPassage:
		return fmt.Errorf("a length must be from 1 to %d", maxPassage)
	}
	return experiment.Distinct("length", c.Lengths)
}

// A source is the text of a study, as the model's letters.
type source struct {
	Ciphers
	letters []uint8
}

func (c Ciphers) source(highestOrder int, spaces bool) (*source, error) {
	if have := c.Model.Letters(spaces).Order(); have < highestOrder {
		return nil, fmt.Errorf("the model has orders up to %d, not %d", have, highestOrder)
	}
	s := &source{c, c.Model.Alphabet.Encode(cmp.Or(c.Text, experiment.Prose+" "+experiment.Technical))}
	if len(s.letters) == 0 {
		return nil, errors.New("the text has no letters of the model's alphabet")
	}
	s.Lengths = slices.Sorted(slices.Values(c.Lengths))
	return s, nil
}

func (s *source) settings(experiment string) map[string]any {
	return map[string]any{
		"experiment": experiment, "lengths": s.Lengths, "trials": s.Trials,
		"model": fmt.Sprintf("%s sha256:%x", s.Model.Name, sha256.Sum256(s.Model.File())),
		"text":  fmt.Sprintf("sha256:%x", sha256.Sum256(s.letters)),
	}
}

// passages returns Trials runs of whole words, each of exactly length
// characters. They start at different places, as long as there are enough.
func (s *source) passages(r experiment.Run, length int) ([][]uint8, error) {
	space := s.Model.Alphabet.Space()
	var starts []int
	for at := 0; at+length <= len(s.letters); at++ {
		if (at == 0 || s.letters[at-1] == space) && (at+length == len(s.letters) || s.letters[at+length] == space) {
			starts = append(starts, at)
		}
	}
	if len(starts) == 0 {
		return nil, fmt.Errorf("the text, of %d characters, has no run of whole words that is %d long; give more text, or other lengths with --length", len(s.letters), length)
	}
	if len(starts) < s.Trials {
		r.Notice(fmt.Sprintf("the text has only %d passages of length %d, so some are used again", len(starts), length))
	}
	rand.New(r.Random(fmt.Sprint("passages ", length))).Shuffle(len(starts), func(i, j int) { starts[i], starts[j] = starts[j], starts[i] })
	passages := make([][]uint8, s.Trials)
	for i := range passages {
		passages[i] = s.letters[starts[i%len(starts)]:][:length]
	}
	return passages, nil
}

// problem enciphers a passage by numbering its letters as they first occur,
// which gives away as little as any key.
func (s *source) problem(plain []uint8, order int, spaces bool) exact.Problem {
	p := exact.Problem{Letters: s.Model.Alphabet.Len(), Model: s.Model.Letters(spaces), Order: order}
	var key []uint8
	for _, letter := range plain {
		if letter != s.Model.Alphabet.Space() && !slices.Contains(key, letter) {
			key = append(key, letter)
		}
		p.Cipher = append(p.Cipher, int32(slices.Index(key, letter))) // or exact.Break
	}
	p.Symbols = len(key)
	return p
}

// compare counts the letters of plain, and those that guess has wrong. Spaces are not counted.
func (s *source) compare(plain, guess []uint8) (letters, wrong int) {
	plain, guess = s.Model.Alphabet.WithoutSpaces(slices.Clone(plain)), s.Model.Alphabet.WithoutSpaces(slices.Clone(guess))
	for i, letter := range plain {
		if i >= len(guess) || guess[i] != letter {
			wrong++
		}
	}
	return len(plain), wrong
}

func orderName(order int) string { return fmt.Sprintf("%d-gram", order) }
