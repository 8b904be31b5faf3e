package paper

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestAscendingIsAStableSort(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	x, want := make([]float64, 5000), make([]uint32, 5000)
	for i := range x {
		// Some values repeat, and some differ only in their last bits.
		choices := []float64{rng.NormFloat64(), 1e-30 * rng.NormFloat64(), float64(rng.IntN(5) - 2), -1 - 1e-5*rng.Float64()}
		x[i], want[i] = float64(float32(choices[i%len(choices)])), uint32(i)
	}
	slices.SortStableFunc(want, func(i, j uint32) int { return cmp.Compare(x[i], x[j]) })
	if !slices.Equal(ascending(x), want) {
		t.Error("the order is not that of slices.SortStableFunc")
	}
}
