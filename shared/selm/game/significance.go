package game

import (
	"cmp"
	"math/big"
	"slices"
)

// BinomialTails returns, for each k from 0 to n, the chance of at least k heads in n
// tosses of a fair coin. That is the p-value of k right guesses. The sums are exact,
// and are rounded only at the end.
func BinomialTails(n int) []float64 {
	tails := make([]float64, n+1)
	ways, sum := big.NewInt(1), new(big.Int) // ways is n choose k
	for k := n; k >= 0; k-- {
		tail := new(big.Float).SetInt(sum.Add(sum, ways))
		tails[k], _ = tail.SetMantExp(tail, -n).Float64()
		ways.Mul(ways, big.NewInt(int64(k)))
		ways.Quo(ways, big.NewInt(int64(n-k+1)))
	}
	return tails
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
