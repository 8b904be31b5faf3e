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
	"slices"

	"lmcipher/shared/kernel"
	"lmcipher/shared/selm/game/internal/classify"
)

// An Input is what a classifier is shown of a ciphertext.
type Input string

// The inputs.
const (
	Summary Input = "features" // the six [Features]
	Full    Input = "theta"    // every coordinate
)

// A Classifier names one of those in package classify.
type Classifier string

// The classifiers.
const (
	KNN     Classifier = "knn"
	LDA     Classifier = "lda"
	SVM     Classifier = "svm"
	Boost   Classifier = "boost"
	Network Classifier = "ffnn"
)

// An Attack is one cell of the paper's table of results.
type Attack struct {
	Input      Input      `json:"input"`
	Classifier Classifier `json:"classifier"`
}

// Attacks lists all ten, in the order of the paper's columns.
func Attacks() []Attack {
	var attacks []Attack
	for _, input := range []Input{Summary, Full} {
		for _, classifier := range []Classifier{KNN, LDA, SVM, Boost, Network} {
			attacks = append(attacks, Attack{input, classifier})
		}
	}
	return attacks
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

// Play runs each of the [Attacks] in turn, as [Attack.Play] describes.
func Play(ctx context.Context, a, b [][]float32, seed uint64) ([]Outcome, error) {
	var outcomes []Outcome
	for _, attack := range Attacks() {
		outcome, err := attack.Play(ctx, a, b, seed)
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, outcome)
	}
	return outcomes, nil
}

// Play runs one attack, on all cores. It needs at least [MinCiphertexts] of each
// message, all finite and of one length, and does not change them.
//
// How a message's ciphertexts are split depends only on the seed and their number,
// so a is split alike in every pair. If one message has more, its surplus goes
// unused: always guessing the commoner one would otherwise beat a coin.
func (at Attack) Play(ctx context.Context, a, b [][]float32, seed uint64) (Outcome, error) {
	if !slices.Contains(Attacks(), at) {
		return Outcome{}, fmt.Errorf("unknown attack: classifier %q on input %q", at.Classifier, at.Input)
	}
	if err := checkPair(a, b); err != nil {
		return Outcome{}, err
	}
	if at.Input == Summary {
		a, b = summarise(a), summarise(b)
	}
	problem, answers := deal(a, b, seed)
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
	return Outcome{at, right, len(answers), binomialTail(right, len(answers))}, nil
}

func (at Attack) classifier() classify.Classifier {
	units := 256
	if at.Input == Full {
		units = 1000
	}
	return map[Classifier]classify.Classifier{
		KNN: classify.KNN, LDA: classify.LDA, SVM: classify.SVM, Boost: classify.Boost, Network: classify.Network(units),
	}[at.Classifier]
}
