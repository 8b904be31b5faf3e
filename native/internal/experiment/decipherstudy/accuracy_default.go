package decipherstudy

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/experiment/figure"
	"lmcipher/shared/decipher"
	"lmcipher/shared/ngram"
)

// solveByDefault runs solve's own search, told the language and nothing else.
func (a Accuracy) solveByDefault(ctx context.Context, r experiment.Run, s *source, plain []uint8, into *attempt) ([]uint8, error) {
	alphabet := s.Model.Alphabet
	key := rand.New(r.Random("key " + into.Key)).Perm(alphabet.Len())
	cipher := slices.Clone(plain)
	var truth []string
	for i, letter := range plain {
		if letter != alphabet.Space() {
			cipher[i] = uint8(key[letter])
			truth = figure.AppendNew(truth, fmt.Sprintf("%c=%c", alphabet.Rune(cipher[i]), alphabet.Rune(letter)))
		}
	}
	solve := func(hints []string) (*decipher.Result, error) {
		ctx, cancel := context.WithTimeout(ctx, a.Timeout)
		defer cancel()
		library := func(context.Context, string) (*ngram.Model, error) { return s.Model, nil }
		result, err := decipher.Solve(ctx, []byte(alphabet.Decode(cipher)), library, decipher.Options{Language: "given", Cipher: "substitution", Hints: hints})
		if err != nil {
			return nil, fmt.Errorf("solving %q, with the hints [%s]: %w", alphabet.Decode(cipher), strings.Join(hints, " "), err)
		}
		return result, nil
	}
	start := time.Now()
	found, err := solve(nil)
	if err != nil {
		return nil, err
	}
	into.Seconds, into.TimedOut, into.Bits, into.TrueBits = time.Since(start).Seconds(), found.TimedOut, -found.Score, -found.Score
	guess := alphabet.Encode(found.Plaintext)
	if _, wrong := s.compare(plain, guess); wrong > 0 {
		// Given the whole key as hints, the search scores the truth in its own terms.
		told, err := solve(truth)
		if err != nil {
			return nil, err
		}
		into.TrueBits = -told.Score
	}
	return guess, nil
}
