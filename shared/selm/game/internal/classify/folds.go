package classify

// folds is the number of rounds of cross-validation, at scikit-learn's default.
const folds = 5

// A fold divides the training rows for one round of cross-validation.
// It holds the indexes of those to train on, and of those to test on.
type fold struct{ train, test []int }

// stratify gives each fold a run of each class's rows to test on, as
// scikit-learn's StratifiedKFold does.
// The rows of a class must already be in random order.
func stratify(labels []bool) [folds]fold {
	// quota[c][f] is how many rows of class c fold f tests on, where class 0 is that of
	// the first row. Counting off the folds in turn, through one class and then the
	// other, evens out both the classes and the totals.
	first := countTrue(labels)
	if !labels[0] {
		first = len(labels) - first
	}
	var quota [2][folds]int
	for i := range labels {
		quota[class(i >= first)][i%folds]++
	}
	var allFolds [folds]fold
	var current [2]int
	for i, label := range labels {
		c := class(label != labels[0])
		for quota[c][current[c]] == 0 {
			current[c]++
		}
		quota[c][current[c]]--
		for f := range allFolds {
			if f == current[c] {
				allFolds[f].test = append(allFolds[f].test, i)
			} else {
				allFolds[f].train = append(allFolds[f].train, i)
			}
		}
	}
	return allFolds
}

// accuracy returns the share of the test rows whose score has the right sign.
func (f fold) accuracy(scores []float64, labels []bool) float64 {
	right := 0
	for i, row := range f.test {
		right += class((scores[i] > 0) == labels[row])
	}
	return float64(right) / float64(len(f.test))
}

// finalFold returns the fold that trains on all n training rows and tests on the m queries.
func finalFold(n, m int) fold {
	rows := make([]int, n+m)
	for i := range rows {
		rows[i] = i
	}
	return fold{train: rows[:n], test: rows[n:]}
}

// firstBest returns the index of the highest accuracy, or of the first among
// several that differ only by rounding.
func firstBest(accuracies []float64) int {
	best := 0
	for i, accuracy := range accuracies {
		if accuracy > accuracies[best]+1e-12 {
			best = i
		}
	}
	return best
}
