// Package game is the attacker's side of the SELM paper's empirical IND-CPA game.
// Give [Play] many ciphertexts of each of two messages, each under its own key: it
// trains classifiers on four fifths of them, and tests whether they tell the
// messages apart in the rest more often than a coin would. Correct the p-values
// of a whole study with [Holm].
//
// A win shows that a cipher leaks. A loss shows only that these attackers failed.
//
// Results depend on the ciphertexts and the seed, never on the number of threads.
// Processors round differently, so a close guess can differ between machines.
package game

import (
	"context"
	"fmt"

	"lmcipher/shared/kernel"
	"lmcipher/shared/selm/game/internal/classify"
)

// The rules of the game.
const (
	// Significance is the p-value below which an attacker has won, as in the paper.
	Significance = 0.05
	// MinCiphertexts is the fewest ciphertexts that a message may have. A fifth of each
	// message's are held out, which makes six guesses. With only four, even a perfect
	// attacker could not win.
	MinCiphertexts = 15
)

// Settings returns what the paper sets in selm.Options.Set when its variants encrypt for the game.
func Settings() map[string]float64 {
	return map[string]float64{"check-every": 50, "max-steps": 2000}
}

// What a classifier is shown of each ciphertext.
const (
	inputFeatures = "features"
	inputTheta    = "theta"
)

// The numbers of hidden units in the paper's networks, for each input.
const (
	unitsForFeatures = 256
	unitsForTheta    = 1000
)

// An Attack is one cell of the paper's table of results.
type Attack struct {
	// Input is "features" for the six [Features], or "theta" for every coordinate.
	Input string `json:"input"`
	// Classifier is "knn" (nearest neighbours), "lda" (linear discriminant analysis),
	// "svm", "boost" (gradient-boosted trees) or "ffnn" (a feed-forward network).
	Classifier string `json:"classifier"`
}

// Attacks lists all ten, in the order of the paper's columns.
func Attacks() []Attack {
	var attacks []Attack
	for _, input := range []string{inputFeatures, inputTheta} {
		for _, classifier := range []string{"knn", "lda", "svm", "boost", "ffnn"} {
			attacks = append(attacks, Attack{input, classifier})
		}
	}
	return attacks
}

// Heading returns the title of the attack's column in a table: "svm" on the features, or "θ svm" on all of θ.
func (at Attack) Heading() string {
	if at.Input == inputTheta {
		return "θ " + at.Classifier
	}
	return at.Classifier
}

// An Outcome is how an attack did on the ciphertexts that it had not seen.
type Outcome struct {
	Attack
	Right int     `json:"right"`
	Total int     `json:"total"`
	P     float64 `json:"p"` // the chance that a coin gets as many right, or more
}

// Accuracy returns the share of guesses that were right.
func (o Outcome) Accuracy() float64 { return float64(o.Right) / float64(o.Total) }

// Play runs each of the [Attacks] in turn, on all cores. A and b are the ciphertexts
// of the two messages. It needs at least [MinCiphertexts] of each, all finite and of
// one length, and does not change them.
//
// How a message's ciphertexts are split into training and test sets depends only on
// the seed and their number, so a is split the same way against every b. If one
// message has more, its surplus goes unused: always guessing the commoner one would
// otherwise beat a coin.
func Play(ctx context.Context, a, b [][]float32, seed uint64) ([]Outcome, error) {
	if err := checkPair(a, b); err != nil {
		return nil, err
	}
	var outcomes []Outcome
	for _, attack := range Attacks() {
		outcome, err := attack.play(ctx, a, b, seed)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// play runs one attack on ciphertexts that have passed checkPair.
func (at Attack) play(ctx context.Context, a, b [][]float32, seed uint64) (Outcome, error) {
	if at.Input == inputFeatures {
		a, b = featureRows(a), featureRows(b)
	}
	problem, answers := newProblem(a, b, seed)
	problem.Threads = kernel.AllThreads()
	scores, err := at.classifier()(ctx, problem)
	if err != nil {
		return Outcome{}, fmt.Errorf("%s on %s: %w", at.Classifier, at.Input, err)
	}
	right := 0
	for i, score := range scores {
		if (score > 0) == answers[i] {
			right++
		}
	}
	return Outcome{at, right, len(answers), BinomialTails(len(answers))[right]}, nil
}

func (at Attack) classifier() classify.Classifier {
	units := unitsForFeatures
	if at.Input == inputTheta {
		units = unitsForTheta
	}
	return map[string]classify.Classifier{
		"knn": classify.KNN, "lda": classify.LDA, "svm": classify.SVM, "boost": classify.Boost, "ffnn": classify.Network(units),
	}[at.Classifier]
}
