package classify

import (
	"cmp"
	"context"
	"slices"
)

// KNN lets the k nearest training rows vote, by Euclidean distance on the columns
// as they are. Cross-validation picks k from 5, 25 and 100, leaving out any that
// exceeds the rows of a fold. A score is the share of votes for true, less a half.
func KNN(ctx context.Context, p Problem) ([]float64, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	g, err := newGram(ctx, p.centred(), p.Threads)
	if err != nil {
		return nil, err
	}
	allFolds, choices := stratify(p.Labels), []int{5, 25, 100}
	for _, f := range allFolds {
		choices = slices.DeleteFunc(choices, func(k int) bool { return k > len(f.train) })
	}
	accuracies := make([]float64, len(choices))
	for _, f := range allFolds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		near := neighbours(g, f)
		for i, k := range choices {
			accuracies[i] += f.accuracy(vote(near, p.Labels, k), p.Labels) / folds
		}
	}
	near := neighbours(g, finalFold(len(p.Train), len(p.Queries)))
	return vote(near, p.Labels, choices[firstBest(accuracies)]), nil
}

// neighbours lists, for each test row of a fold, its training rows from nearest to farthest.
func neighbours(g gram, f fold) [][]int {
	near := make([][]int, len(f.test))
	distances := make([]float64, len(g))
	for i, row := range f.test {
		for _, j := range f.train {
			distances[j] = g.squaredDistance(row, j)
		}
		near[i] = slices.Clone(f.train)
		slices.SortFunc(near[i], func(a, b int) int { return cmp.Or(cmp.Compare(distances[a], distances[b]), a-b) })
	}
	return near
}

// vote scores each test row by the share of its k nearest neighbours that are labelled true, less a half.
func vote(near [][]int, labels []bool, k int) []float64 {
	scores := make([]float64, len(near))
	for i, rows := range near {
		votes := 0
		for _, row := range rows[:k] {
			votes += class(labels[row])
		}
		scores[i] = float64(votes)/float64(k) - 0.5
	}
	return scores
}
