package breaker

import (
	"slices"

	"lmcipher/shared/ngram"
)

// NoLimit is a cost that no text reaches.
const NoLimit ngram.Cost = 1 << 29

// Best keeps the few cheapest items that it is given. Of equal ones it keeps the earliest.
type Best[T any] struct {
	keep  int
	limit ngram.Cost
	costs []ngram.Cost
	items []T
}

// NewBest returns a Best for up to keep items that cost less than limit.
func NewBest[T any](keep int, limit ngram.Cost) *Best[T] { return &Best[T]{keep: keep, limit: limit} }

// Limit returns the cost that an item must be under to be kept.
func (b *Best[T]) Limit() ngram.Cost { return b.limit }

// Add offers an item.
func (b *Best[T]) Add(cost ngram.Cost, item T) {
	if cost >= b.limit {
		return
	}
	at, _ := slices.BinarySearch(b.costs, cost+1)
	b.costs, b.items = First(slices.Insert(b.costs, at, cost), b.keep), First(slices.Insert(b.items, at, item), b.keep)
	if len(b.costs) == b.keep {
		b.limit = b.costs[b.keep-1]
	}
}

// Items returns the items that were kept, cheapest first.
func (b *Best[T]) Items() []T { return b.items }

// Costs returns the costs of the Items.
func (b *Best[T]) Costs() []ngram.Cost { return b.costs }

// Options calls offer with each way to fill the next column of a grid, given the choices
// for those before it. A choice is any number that the caller likes. Its letters run down
// the column, and must stay unchanged during the search.
type Options func(chosen []int, offer func(choice int, letters []uint8))

// FillColumns is a beam search for a plaintext that is written in rows, when a key settles it a
// column at a time. It follows width partial keys, and returns the choices of the best, best first.
func (l *Language) FillColumns(rows, columns, width int, options Options) [][]int {
	type step struct {
		parent, choice int
		letters        []uint8
	}
	chosen, costs, contexts := [][]int{nil}, []ngram.Cost{0}, slices.Repeat([]Context{NoContext}, rows)
	for column := range columns {
		best, parent := NewBest[step](width, NoLimit), 0
		offer := func(choice int, letters []uint8) {
			letters = First(letters, rows)
			sum, above := costs[parent], contexts[parent*rows:][:len(letters)]
			for row, letter := range letters {
				cost, _ := l.Step(above[row], letter)
				sum += cost
			}
			if sum < best.limit {
				best.Add(sum, step{parent, choice, letters})
			}
		}
		for parent = range chosen {
			options(chosen[parent], offer)
		}
		n := len(best.items)
		nextChosen, choices, nextContexts := make([][]int, n), make([]int, 0, n*(column+1)), make([]Context, n*rows)
		for i, s := range best.items {
			choices = append(append(choices, chosen[s.parent]...), s.choice)
			nextChosen[i] = choices[i*(column+1):]
			for row, letter := range s.letters {
				_, nextContexts[i*rows+row] = l.Step(contexts[s.parent*rows+row], letter)
			}
		}
		chosen, costs, contexts = nextChosen, best.costs, nextContexts
	}
	return chosen
}

// CostInParts returns the cost of a plaintext of n letters, which decipher gives a part at a
// time. It returns limit as soon as the text so far is well over its share of that.
func (l *Language) CostInParts(n, part int, limit ngram.Cost, decipher func(from, to int) []uint8) (sum ngram.Cost) {
	const slack = 24 * ngram.Bit // by which the start of a good text may be over its share
	context, share, allowed := NoContext, ngram.Cost(int64(limit)*int64(part)/int64(max(n, part))), ngram.Cost(slack)
	for from := 0; from < n; from += part {
		var cost ngram.Cost
		cost, context = l.CostAfter(context, decipher(from, min(n, from+part)))
		if sum, allowed = sum+cost, allowed+share; sum > allowed {
			return limit
		}
	}
	return sum
}
