package decipher

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"lmcipher/shared/decipher/exact"
	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/verdict"
)

// A Proof is how far the exact search got.
type Proof struct {
	Order int `json:"order"`
	// Bound is a score that no key can pass, and Gap its distance from the answer's, in bits.
	Bound float64 `json:"bound"`
	Gap   float64 `json:"gap"`
	Nodes int     `json:"nodes"`
	// SearchSeconds leaves out loading models and reading the puzzle.
	SearchSeconds float64 `json:"searchSeconds"`
	// Variables and Constraints count those of the integer program, if it was written.
	Variables   int `json:"variables,omitempty"`
	Constraints int `json:"constraints,omitempty"`
}

// noiseProofLimit is how long a proof gets, if the caller set no deadline, on text that no key
// makes readable. No key stands out there, so the proof could take hours.
const noiseProofLimit = 5 * time.Second

// prove runs the exact search on the reading, and in the language, that the default search chose.
func (s *solver) prove(a *attempt) (*Result, error) {
	const standardOrder = 3
	guess := a.Best().Letters
	letters := a.Model.Letters(a.Reading.Spaced)
	p := exact.Problem{
		Cipher: exactCipher(a.Reading), Symbols: len(guess), Letters: a.Model.Alphabet.Len(),
		Allowed: a.Allowed, Model: letters, Order: cmp.Or(s.Order, standardOrder),
	}
	if p.Order > letters.Order() {
		return nil, fmt.Errorf("the order is %d, and the model goes up to %d", p.Order, letters.Order())
	}
	// Orders 1 to 3 start from no known key, so that their times compare fairly with Ravi and Knight's.
	if p.Order > exact.MaxLPOrder {
		p.Start = guess
	}
	proof := &Proof{Order: p.Order}
	if s.Program != nil {
		var names exact.Names
		for _, symbol := range a.Reading.Symbols {
			names.Symbols = append(names.Symbols, symbol.Name)
		}
		for _, letter := range a.Model.Alphabet.String() {
			names.Letters = append(names.Letters, string(letter))
		}
		size, err := exact.WriteLP(s.Program, p, names)
		if err != nil {
			return nil, err
		}
		proof.Variables, proof.Constraints = size.Variables, size.Constraints
	}

	ctx := s.ctx
	if _, limited := ctx.Deadline(); !limited && a.verdict() == Unreadable {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, noiseProofLimit)
		defer cancel()
	}
	start := time.Now()
	found, err := exact.Solve(ctx, p, func(r exact.Result) {
		s.showProgress(Progress{Stage: "proving", Language: a.Model.Name, Key: a.Reading.Table(r.Key), Score: -r.Bits, Bound: -r.Bound})
	})
	if err != nil {
		return nil, err
	}
	proof.SearchSeconds = time.Since(start).Seconds()
	// Cut short, the search may not have got as far as the default one did.
	if !found.Optimal {
		if bits := letters.Bits(p.Read(guess), p.Order); bits < found.Bits {
			found.Key, found.Bits, found.Bound = guess, bits, min(found.Bound, bits)
		}
	}
	proof.Bound, proof.Gap, proof.Nodes = -round(found.Bound), round(found.Bits-found.Bound), found.Nodes

	// The best key under a short n-gram is often not the plaintext's, so the word model is asked too.
	all := verdict.Rank(a.Candidates())
	trust := a.assess(all)
	if !slices.Equal(found.Key, guess) {
		marginals := verdict.Marginals(all, found.Key)
		trust.unsure = a.Reading.Names(func(symbol int) bool { return marginals[symbol] < sure })
		if trust.verdict == Solved {
			trust.verdict, trust.doubt = Uncertain, notTheBestReading(p.Order)
		}
	}
	s.timedOut = !found.Optimal
	r := s.result(a, &family.Candidate{Key: found.Key, Letters: found.Key}, trust)
	r.Score, r.Optimal, r.Proof = -round(found.Bits), found.Optimal, proof
	return r, nil
}

// exactCipher keeps a puzzle's symbols, and one break between its words.
func exactCipher(r *read.Reading) (cipher []int32) {
	afterBreak := false
	for _, entry := range r.Text {
		if entry < 0 {
			afterBreak = afterBreak || entry != read.Apostrophe && !read.IsLetter(entry)
			continue
		}
		if afterBreak && len(cipher) > 0 {
			cipher = append(cipher, exact.Break)
		}
		cipher, afterBreak = append(cipher, entry), false
	}
	return cipher
}
