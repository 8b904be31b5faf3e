package game

import (
	"cmp"
	"math/big"
	"slices"
)

// binomialTail returns the chance of at least right heads in total tosses of a fair coin.
func binomialTail(right, total int) float64 {
	ways, sum := big.NewInt(1), new(big.Int)
	for heads := total; heads >= right; heads-- {
		sum.Add(sum, ways)
		ways.Mul(ways, big.NewInt(int64(heads)))
		ways.Quo(ways, big.NewInt(int64(total-heads+1)))
	}
	p, _ := new(big.Rat).SetFrac(sum, new(big.Int).Lsh(big.NewInt(1), uint(total))).Float64()
	return p
}

// Holm returns the p-values, in the same order, adjusted for their number by Holm's
// step-down method. Rejecting those below α risks a false rejection with probability
// at most α, however the tests depend on each other.
func Holm(p []float64) []float64 {
	order := make([]int, len(p))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(i, j int) int { return cmp.Compare(p[i], p[j]) })
	adjusted, floor := make([]float64, len(p)), 0.0
	for rank, i := range order {
		floor = max(floor, min(1, float64(len(p)-rank)*p[i]))
		adjusted[i] = floor
	}
	return adjusted
}
