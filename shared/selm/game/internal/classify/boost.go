package classify

import (
	"context"
	"slices"
)

// The number of trees and the learning rate are scikit-learn's defaults, which the paper keeps.
const (
	boostTrees = 100
	boostRate  = 0.1
)

// Boost is gradient boosting on standardised columns: 100 regression trees of
// depth 3, fitted to the gradient of the log loss at rate 0.1. Every threshold of
// every column is tried, and of equally good splits the first column's wins. A
// score is the log odds of true.
func Boost(ctx context.Context, p Problem) ([]float64, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	n, x := len(p.Train), p.standardised()
	builder := newTreeBuilder(ctx, x, n, p.Threads)
	scores := slices.Repeat([]float64{logOdds(p.Labels)}, x.Rows)
	residuals := make([]float64, n)
	for range boostTrees {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i, label := range p.Labels {
			residuals[i] = float64(class(label)) - sigmoid(scores[i])
		}
		leaves := builder.fit(residuals)
		// Each leaf takes one Newton step on the loss of its rows.
		var gradient, hessian [treeLeaves]float64
		for i, leaf := range leaves[:n] {
			chance := sigmoid(scores[i])
			gradient[leaf] += residuals[i]
			hessian[leaf] += chance * (1 - chance)
		}
		for i, leaf := range leaves {
			if hessian[leaf] > 0 {
				scores[i] += boostRate * gradient[leaf] / hessian[leaf]
			}
		}
	}
	return scores[n:], nil
}
