package game

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/selm/game/internal/classify"
)

// Each use of the seed has its own stream of the PCG generator, so that one does not
// affect another. The classifiers use stream 0.
const (
	streamA = iota + 1
	streamB
	streamJitter
)

// checkPair reports why the ciphertexts of two messages cannot be compared.
func checkPair(a, b [][]float32) error {
	if fewest := min(len(a), len(b)); fewest < MinCiphertexts {
		return fmt.Errorf("a message has %d ciphertexts, and the game needs at least %d", fewest, MinCiphertexts)
	}
	if len(a[0]) == 0 {
		return errors.New("a ciphertext is empty")
	}
	for _, theta := range slices.Concat(a, b) {
		if len(theta) != len(a[0]) {
			return fmt.Errorf("ciphertexts differ in length: %d and %d", len(a[0]), len(theta))
		}
		for _, v := range theta {
			if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
				return fmt.Errorf("a ciphertext holds %v", v)
			}
		}
	}
	return nil
}

// split shuffles a message's ciphertexts and holds out a fifth, rounded down.
func split(rows [][]float32, seed, stream uint64) (train, test [][]float32) {
	rows = slices.Clone(rows)
	rand.New(rand.NewPCG(seed, stream)).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return rows[len(rows)/5:], rows[:len(rows)/5]
}

// newProblem returns the attacker's training rows and queries, and apart from them the
// right answers to the queries. The label is false for a, and true for b.
func newProblem(a, b [][]float32, seed uint64) (p classify.Problem, answers []bool) {
	trainA, testA := split(a, seed, streamA)
	trainB, testB := split(b, seed, streamB)
	p.Seed = seed
	p.Train, p.Labels = interleave(trainA, trainB)
	p.Queries, answers = interleave(testA, testB)
	return p, answers
}

// interleave takes rows from a and b in turn, until either runs out.
func interleave(a, b [][]float32) (rows [][]float32, labels []bool) {
	for i := range min(len(a), len(b)) {
		rows, labels = append(rows, a[i], b[i]), append(labels, false, true)
	}
	return rows, labels
}
