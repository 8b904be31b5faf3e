package score

import (
	"math"

	"lmcipher/shared/ngram"
)

// What is added to the word model, for text that is unlike its training text.
const (
	NewWordBonus  = 1 * ngram.Bit  // taken off a word outside the lexicon: puzzles have more of them
	ignoreContext = 6 * ngram.Bit  // for a word to ignore its context
	maxRepeatCost = 10 * ngram.Bit // the most for a word that has already occurred
	maxMarkCost   = 12 * ngram.Bit // the most for punctuation
	droppedMark   = ngram.Bit / 2  // for punctuation, or a number, to have been left out
	oddCase       = 4 * ngram.Bit  // for a word's capitals not to be its usual ones
	midSentence   = 4 * ngram.Bit  // for a puzzle to start or end inside a sentence
	sentenceStart = 3 * ngram.Bit  // for unpunctuated words to start one
	compound      = 9 * ngram.Bit  // for two words to be written as one
	oddApostrophe = 6 * ngram.Bit  // for an apostrophe to be missing, or in a new word
)

// letterShare is the letter model's percentage of the cost of text without word
// breaks. The rest is the word model's.
const letterShare = 20

// Infinite is the cost of a key that was given up on.
const Infinite ngram.Cost = 1 << 28

// Probability is the probability of a cost.
func Probability(cost ngram.Cost) float64 {
	if int(cost) < len(probabilities) {
		return probabilities[cost]
	}
	return math.Ldexp(probabilities[cost%ngram.Bit], -int(cost/ngram.Bit))
}

var probabilities = func() (p [256]float64) {
	for c := range p {
		p[c] = math.Ldexp(math.Exp2(-float64(c%ngram.Bit)/ngram.Bit), -c/ngram.Bit)
	}
	return p
}()

// Either is the cost of one thing or another: their probabilities add.
func Either(a, b ngram.Cost) ngram.Cost {
	if d := max(a, b) - min(a, b); int(d) < len(savings) {
		return min(a, b) - savings[d]
	}
	return min(a, b)
}

var savings = func() (s [5 * ngram.Bit]ngram.Cost) {
	for d := range s {
		s[d] = -ngram.CostOf(1 + Probability(ngram.Cost(d)))
	}
	return s
}()

// inContext is the cost of a token, which may be ignoring its context.
func inContext(m *ngram.Words, c ngram.Context, w ngram.Word) ngram.Cost {
	return Either(m.Cost(c, w), m.Cost(ngram.NoContext, w)+ignoreContext)
}
