package classify

const folds = 5

// A fold divides the training rows for one round of cross-validation.
type fold struct{ fit, held []int }

// stratify cuts each class into five runs, as scikit-learn's StratifiedKFold does.
// The rows of a class must already be in random order.
func stratify(labels []bool) [folds]fold {
	// Dealing out one class and then the other evens out the classes and the totals.
	first := count(labels)
	if !labels[0] {
		first = len(labels) - first
	}
	var room [2][folds]int
	for i := range labels {
		room[class(i >= first)][i%folds]++
	}
	var split [folds]fold
	var current [2]int
	for i, label := range labels {
		c := class(label != labels[0])
		for room[c][current[c]] == 0 {
			current[c]++
		}
		room[c][current[c]]--
		for f := range split {
			if f == current[c] {
				split[f].held = append(split[f].held, i)
			} else {
				split[f].fit = append(split[f].fit, i)
			}
		}
	}
	return split
}

// accuracy returns the share of the held rows whose score has the right sign.
func (f fold) accuracy(scores []float64, labels []bool) float64 {
	right := 0
	for i, row := range f.held {
		right += class((scores[i] > 0) == labels[row])
	}
	return float64(right) / float64(len(f.held))
}

// whole returns the fold that fits all n training rows and holds out the m queries.
func whole(n, m int) fold {
	rows := make([]int, n+m)
	for i := range rows {
		rows[i] = i
	}
	return fold{fit: rows[:n], held: rows[n:]}
}

// firstBest returns the place of the highest accuracy, or of the first among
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
