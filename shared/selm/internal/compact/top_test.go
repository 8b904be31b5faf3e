package compact

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestATopListHasTheGreatestScoresInOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	for _, n := range []int{24, 255, 256, 3000} {
		for _, count := range []int{1, 8, 24} {
			scores := make([]float32, n)
			for i := range scores {
				scores[i] = float32(rng.IntN(400)-390) / 4 // of both signs, with ties
			}
			list := make(topList, count)
			list.reset()
			list.admit(scores[:n/3], 0)
			list.admit(scores[n/3:], n/3)
			sorted := slices.Sorted(slices.Values(scores))
			for i, s := range list {
				if want := sorted[n-1-i]; s.score() != want || scores[s.id()] != want || slices.Index(list, s) != i {
					t.Fatalf("%d of %d: place %d has token %d with %g, want %g", count, n, i, s.id(), s.score(), want)
				}
			}
		}
	}
}
