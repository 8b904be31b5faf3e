// Package classify holds the five binary classifiers of the SELM paper, with the
// paper's settings. Each learns from the labelled rows of a [Problem] and scores
// its unlabelled ones. Scores depend on the problem and its seed, never on the
// number of threads.
//
// Throughout, n is the number of training rows, m that of queries, and d that of
// columns.
package classify

import (
	"context"
	"errors"
	"fmt"
	"math"

	"lmcipher/shared/kernel"
)

// maxRows is the most training rows, since the trees store a row's index in 16 bits.
// The other classifiers' n×n matrices would run out of memory before that.
const maxRows = math.MaxUint16

// A Problem is what a classifier sees. It is only read.
type Problem struct {
	Train   [][]float32 // at least five rows of each class
	Labels  []bool      // the class of each row of Train
	Queries [][]float32 // rows to score; nothing is fitted to them
	Seed    uint64
	Threads kernel.Threads // zero means one
}

// A Classifier returns a score for each query, which is above zero where it
// guesses true. It returns the context's error if that ends first.
type Classifier func(context.Context, Problem) ([]float64, error)

// check reports why work on p cannot start.
func (p Problem) check(ctx context.Context) error {
	n, positive := len(p.Train), countTrue(p.Labels)
	switch {
	case len(p.Labels) != n:
		return fmt.Errorf("%d labels for %d training rows", len(p.Labels), n)
	case min(positive, n-positive) < folds:
		return fmt.Errorf("a class has %d training rows, and needs at least %d", min(positive, n-positive), folds)
	case n > maxRows:
		return fmt.Errorf("%d training rows are more than the limit of %d", n, maxRows)
	case len(p.Queries) == 0:
		return errors.New("no rows to classify")
	case len(p.Train[0]) == 0:
		return errors.New("rows are empty")
	}
	for _, row := range p.rows() {
		if len(row) != len(p.Train[0]) {
			return fmt.Errorf("rows differ in length: %d and %d", len(p.Train[0]), len(row))
		}
		for _, v := range row {
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
				return fmt.Errorf("a row holds %v", v)
			}
		}
	}
	return ctx.Err()
}

// rows lists the training rows and then the queries.
func (p Problem) rows() [][]float32 {
	n := len(p.Train)
	return append(p.Train[:n:n], p.Queries...)
}

// countTrue returns the number of labels that are true.
func countTrue(labels []bool) int {
	positive := 0
	for _, label := range labels {
		positive += class(label)
	}
	return positive
}

// class returns 1 for true and 0 for false.
func class(label bool) int {
	if label {
		return 1
	}
	return 0
}

// logOdds returns the score that the sizes of the classes alone would give.
func logOdds(labels []bool) float64 {
	positive := countTrue(labels)
	return math.Log(float64(positive) / float64(len(labels)-positive))
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
