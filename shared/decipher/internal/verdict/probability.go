package verdict

import (
	"math"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/ngram"
)

// A Ranked key has its final cost, and its share of the probability.
type Ranked struct {
	*family.Candidate
	Bits, Probability float64
}

// Rank takes candidates that are in order, best first.
func Rank(candidates []*family.Candidate) []Ranked {
	all := make([]Ranked, len(candidates))
	for i, c := range candidates {
		all[i] = Ranked{Candidate: c, Bits: float64(c.Cost()) / ngram.Bit}
	}
	return Normalise(all)
}

// Normalise sets the probabilities of keys that are in order, from their bits.
func Normalise(all []Ranked) []Ranked {
	// The models are surer than they should be. Dividing their bits by this makes
	// the probabilities come true about as often as they say.
	const temperature = 1.3
	var total float64
	for i := range all {
		all[i].Probability = math.Exp2((all[0].Bits - all[i].Bits) / temperature)
		total += all[i].Probability
	}
	for i := range all {
		all[i].Probability /= total
	}
	return all
}

// Marginals returns, for each symbol, the probability that its letter is the one in letters.
func Marginals(all []Ranked, letters []uint8) []float64 {
	p := make([]float64, len(letters))
	for _, c := range all {
		for symbol, letter := range letters {
			if c.Letters[symbol] == letter {
				p[symbol] += c.Probability
			}
		}
	}
	return p
}
