package ngram

import "math"

// A smoothing says how much weight an n-gram gives its own last token, and how much the lower order.
type smoothing func(gram) (own, lower float64)

// lowerOrderWeight is the weight of the lower order for each different letter seen in a
// context. Witten-Bell smoothing has 1; puzzles differ more from the training
// text than its own parts do, so the lower order gets more.
const lowerOrderWeight = 3

func wittenBell(g gram) (own, lower float64) { return g.weight, lowerOrderWeight }

// discounted is power-law discounting. What is taken off grows with the count,
// since an n-gram's occurrences come in bursts, and so overstate it.
func discounted(g gram) (own, lower float64) {
	const ofOne, power = 0.88, 0.6
	lower = g.weight * ofOne * math.Pow(float64(g.count), power-1)
	return g.weight - lower, lower
}

// likelihoodGain is how many nats likelier n events become when one outcome's
// probability is p and not the lower order's q.
func likelihoodGain(n, p, q float64) float64 { return n * (p*math.Log(p/q) - p + q) }

// backoffCost is what to add to the lower order's costs, so that the outcomes
// that were not kept share what the kept ones leave.
func backoffCost(left, lowerLeft float64) int8 {
	const least = 1e-6 // a share can round to zero or below
	return int8(min(max(CostOf(max(left, least)/max(lowerLeft, least)), math.MinInt8), math.MaxInt8))
}
