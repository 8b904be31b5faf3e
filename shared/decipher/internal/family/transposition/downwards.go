package transposition

import (
	"slices"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// A downwards route is a columnar the other way round: it writes the text down the columns of a
// full grid, puts those in another order, and reads off the rows. It has the place of each column.
type downwards []int

func (d downwards) fill(from []int32, n int) {
	height := n / len(d)
	for i := range from {
		from[i] = int32(i%height*len(d) + d[i/height])
	}
}

func (d downwards) describe(n int) breaker.Key {
	k := describeOrder(columnarName, "columnar transposition written downwards", d)
	k.Columns, k.Period, k.Padded, k.Cost = nil, n/len(d), true, k.Cost+2*ngram.Bit
	const mostTrusted = 10 // columns; among more, wrong joins can read as well as the right ones
	k.OrderInDoubt = len(d) > mostTrusted
	return k
}

// downwards returns the best orders of a width, if its columns read by themselves. Only where
// one column ends and the next starts shows the order, so those places are judged by words.
func (s search) downwards(width int) (all []route) {
	const beamWidth, keep, reach = 300, 12, 12 // partial orders, whole ones, and letters on each side of a join
	n, inOrder := len(s.letters), downwards(ranks(make([]int, width)))
	if s.cost(inOrder) > (breaker.Readable+ngram.Bit/2)*ngram.Cost(min(n, sample)) {
		return nil
	}
	costOf := func(letters []uint8) ngram.Cost {
		return score.Unspaced(s.Model, s.InModel(slices.DeleteFunc(slices.Clone(letters), func(letter uint8) bool { return letter == breaker.Other })))
	}
	columns := slices.Collect(slices.Chunk(gather(inOrder, s.letters, n), n/width))
	// joins has the cost of one column's end followed by another's start. The last row and column are for the text's own ends.
	joins := make([][]ngram.Cost, width+1)
	columns = append(columns, nil)
	for a, before := range columns {
		for _, after := range columns {
			joins[a] = append(joins[a], costOf(slices.Concat(before[max(0, len(before)-reach):], breaker.First(after, reach))))
		}
	}
	// Each join is taken relative to the best for its two columns, so that partial orders compare fairly.
	for range 2 {
		for _, row := range joins {
			least := slices.Min(row)
			for b := range row {
				row[b] -= least
			}
		}
		for a := range joins {
			for b := range a {
				joins[a][b], joins[b][a] = joins[b][a], joins[a][b]
			}
		}
	}
	orders, costs := [][]int{{width}}, []ngram.Cost{0}
	for placed := range width {
		best := breaker.NewBest[[]int](beamWidth, breaker.NoLimit)
		for i, order := range orders {
			for next := range width {
				cost := costs[i] + joins[order[placed]][next]
				if placed == width-1 {
					cost += joins[next][width]
				}
				if cost < best.Limit() && !slices.Contains(order, next) {
					best.Add(cost, append(slices.Clip(order), next))
				}
			}
		}
		orders, costs = best.Items(), best.Costs()
	}
	for _, order := range breaker.First(orders, keep) {
		all = append(all, downwards(order[1:]))
	}
	return all
}
