package periodic

import (
	"math/rand/v2"
	"slices"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/ngram"
)

// A freeSearch anneals alphabets that need have nothing in common, by swapping two letters of one.
type freeSearch struct {
	*breaker.Text
	alphabets []alphabet
	// plain has three Others at each end, so that every letter is in four 4-grams.
	plain []uint8
	// places lists where in plain each cipher letter of each column stands.
	places [][letters][]int32
	cost   ngram.Cost
}

const edge = 3

func newFreeSearch(t *breaker.Text, counts [][letters]int32, n int) *freeSearch {
	s := &freeSearch{Text: t, alphabets: make([]alphabet, len(counts)), places: make([][letters][]int32, len(counts))}
	// The search starts with the letters matched by their ranks in frequency.
	byCost := straight.Letters
	slices.SortStableFunc(byCost[:], func(a, b uint8) int { return int(t.Singles()[a]) - int(t.Singles()[b]) })
	for column := range counts {
		byCount := straight.Letters
		slices.SortStableFunc(byCount[:], func(a, b uint8) int { return int(counts[column][b] - counts[column][a]) })
		for rank, letter := range byCount {
			s.alphabets[column][letter] = byCost[rank]
		}
	}
	cipher, ends := breaker.First(t.Letters, n), slices.Repeat([]uint8{breaker.Other}, edge)
	for i, letter := range cipher {
		list := &s.places[i%len(counts)][letter]
		*list = append(*list, int32(i+edge))
	}
	s.plain = slices.Concat(ends, decipherMixed(cipher, s.alphabets), ends)
	s.cost = t.Cost(s.plain)
	return s
}

// swap exchanges the plain letters of two cipher letters of a column, and returns the change in cost.
func (s *freeSearch) swap(column, a, b int) (change ngram.Cost) {
	key := &s.alphabets[column]
	key[a], key[b] = key[b], key[a]
	for _, letter := range [...]int{a, b} {
		for _, at := range s.places[column][letter] {
			window := (*[2*edge + 1]uint8)(s.plain[at-edge:])
			change -= s.CostOfLastFour(window)
			window[edge] = key[letter]
			change += s.CostOfLastFour(window)
		}
	}
	s.cost += change
	return change
}

// undo reverses a swap that changed the cost by change.
func (s *freeSearch) undo(column, a, b int, change ngram.Cost) {
	key := &s.alphabets[column]
	key[a], key[b] = key[b], key[a]
	for _, letter := range [...]int{a, b} {
		for _, at := range s.places[column][letter] {
			s.plain[at] = key[letter]
		}
	}
	s.cost -= change
}

// anneal cools from a temperature, in units of cost, to zero.
func (s *freeSearch) anneal(random *rand.Rand, sweeps int, hottest float64) {
	for sweep := 0; sweep < sweeps && !s.Expired(); sweep++ {
		temperature := hottest * float64(sweeps-1-sweep) / float64(sweeps)
		s.eachSwap(func(change ngram.Cost) bool {
			return change <= 0 || change < ngram.Cost(temperature*random.ExpFloat64())
		})
	}
}

// eachSwap makes every swap that changes the text, and undoes those that keep refuses.
func (s *freeSearch) eachSwap(keep func(change ngram.Cost) bool) {
	for column := range s.alphabets {
		for a := range letters {
			for b := range a {
				if len(s.places[column][a])+len(s.places[column][b]) == 0 {
					continue
				}
				if change := s.swap(column, a, b); !keep(change) {
					s.undo(column, a, b, change)
				}
			}
		}
	}
}

// searchFree returns the best free alphabets, and their nearest rivals, so that rare letters are seen to be in doubt.
func searchFree(t *breaker.Text, counts [][letters]int32) []breaker.Key {
	// With under fewestRows letters in each alphabet, such a key costs more than it saves. work is in sweeps times letters.
	const fewestRows, enoughRows, restarts, work, rivals, within = 45, 250, 4, 150_000, 30, 10 * ngram.Bit
	period := len(counts)
	n := min(len(t.Letters), enoughRows*period)
	if n < fewestRows*period {
		return nil
	}
	runs := breaker.Parallel(restarts, func(i int) *freeSearch {
		s := newFreeSearch(t, counts, n)
		s.anneal(rand.New(rand.NewPCG(uint64(i), 0)), max(10, work/n), float64(16+n/period/3))
		return s
	})
	s := slices.MinFunc(runs, func(a, b *freeSearch) int { return int(a.cost - b.cost) })
	near := breaker.NewBest[[]alphabet](rivals, within)
	near.Add(-within, slices.Clone(s.alphabets))
	s.eachSwap(func(change ngram.Cost) bool {
		if change < near.Limit() {
			near.Add(change, slices.Clone(s.alphabets))
		}
		return false
	})
	var keys []breaker.Key
	for _, alphabets := range near.Items() {
		keys = append(keys, mixedKey(t, alphabets, describeMixed(alphabets, "periodic substitution"), ngram.Cost(period)*breaker.OneOrderOf(letters)))
	}
	return keys
}
