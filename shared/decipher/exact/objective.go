package exact

import (
	"cmp"
	"math"
	"slices"

	"lmcipher/shared/decipher/internal/grams"
)

// Costs are integers, so that moving them between tables loses nothing and a
// bound is a proof. Rounding changes a cost by at most 0.5/perBit bits a symbol.
const (
	// perBit is the cost of one bit.
	perBit = 1e7
	// maxBits is charged for a letter that the model holds impossible.
	maxBits = 128
	// infinite is the cost of what is ruled out. Sums may move it a little, so the test is
	// always whether an entry reaches the gap to the best key.
	infinite = int64(1) << 54

	// maxModelCells bounds the table of the model's costs, at 100 MB. It allows
	// order 5 up to 29 letters, and order 4 for any alphabet.
	maxModelCells = 25_000_000

	// shortestFloor is the length of the shortest n-gram in splitFloors.
	shortestFloor = 3
)

func bitsOf(probability float64) float64 { return min(max(-math.Log2(probability), 0), maxBits) }

func costOf(probability float64) int32 { return int32(math.Round(bitsOf(probability) * perBit)) }

// A scope is a list of different symbols.
type scope struct {
	n       uint8
	symbols [MaxOrder]uint8
}

func (s *scope) list() []uint8 { return s.symbols[:s.n] }

func (s *scope) add(symbol uint8) {
	s.symbols[s.n] = symbol
	s.n++
}

func (s *scope) mask() (m uint64) {
	for _, v := range s.list() {
		m |= 1 << v
	}
	return m
}

// A gram is an n-gram of the cipher. The cost of one occurrence is the model's
// entry at origin plus each symbol's letter times its stride.
type gram struct {
	scope
	origin, count int32
	strides       [MaxOrder]int32
}

func (g *gram) index(key []uint8) int32 {
	at := g.origin
	for i, v := range g.list() {
		at += int32(key[v]) * g.strides[i]
	}
	return at
}

// An objective is a cipher reduced to its different n-grams, the commonest first.
type objective struct {
	Problem
	grams []gram
	// costs holds the model's 1-grams, then its 2-grams, and so on; the n-grams
	// start at first[n]. The short ones serve at the start of the text.
	costs []int32
	first [MaxOrder + 2]int32
	// floors is where the tables of splitFloors start in costs. They are laid out like the model's.
	floors int32
}

// padded returns the cipher with its start and end symbols, and the position
// of the first symbol that the model predicts.
func (p *Problem) padded() (text []int32, from int) {
	if !p.spaces() {
		return p.Cipher, 0
	}
	return slices.Concat([]int32{Break}, p.Cipher, []int32{Break}), 1
}

func newObjective(p Problem) *objective {
	o := &objective{Problem: p}
	size := int32(p.Model.Size())
	for n, cells := 1, size; n <= p.Order; n, cells = n+1, cells*size {
		o.first[n+1] = o.first[n] + cells
	}
	o.floors = o.first[p.Order+1]
	text, from := p.padded()
	o.count(text, from, p.Order, 0)
	for n := p.Order - 1; n >= shortestFloor; n-- {
		o.count(text, p.Order-1, n, o.floors)
	}
	slices.SortStableFunc(o.grams, func(a, b gram) int { return cmp.Compare(b.count, a.count) })
	return o
}

// count adds the n-grams that end in text[from:], with their costs in the tables at origin.
func (o *objective) count(text []int32, from, n int, origin int32) {
	seen := map[uint32]int32{}
	var window uint32 // six bits a symbol, and none of them zero
	for i, c := range text {
		window = (window<<6 | uint32(c+2)) & (1<<(6*n) - 1)
		if i < from {
			continue
		}
		at, ok := seen[window]
		if !ok {
			at, seen[window] = int32(len(o.grams)), int32(len(o.grams))
			o.grams = append(o.grams, o.newGram(text[max(i+1-n, 0):i+1]))
			o.grams[at].origin += origin
		}
		o.grams[at].count++
	}
}

func (o *objective) newGram(symbols []int32) gram {
	g := gram{origin: o.first[len(symbols)]}
	for c, stride := range grams.Strides(symbols, int32(o.Model.Size())) {
		if c == Break {
			g.origin += int32(o.Letters) * stride
		} else {
			g.strides[g.n] = stride
			g.add(uint8(c))
		}
	}
	return g
}

// next returns the model's probabilities for the row of costs that holds an entry.
func (o *objective) next(entry int32) []float64 {
	n, size := 1, int32(o.Model.Size())
	for entry >= o.first[n+1] {
		n++
	}
	context := make([]uint8, n-1)
	for i, rest := n-2, (entry-o.first[n])/size; i >= 0; i, rest = i-1, rest/size {
		context[i] = uint8(rest % size)
	}
	return o.Model.Next(context)
}

// tabulate fills costs, unless stop says to give up.
func (o *objective) tabulate(stop func(work int) bool) bool {
	o.costs = make([]int32, o.floors+o.first[o.Order])
	for row, size := 0, o.Model.Size(); row < int(o.floors); row += size {
		for letter, probability := range o.next(int32(row)) {
			o.costs[row+letter] = costOf(probability)
		}
		if stop(50 * size) {
			return false
		}
	}
	o.splitFloors()
	return true
}

// splitFloors takes from the cost of each long n-gram its floor, the least that
// it could be with any first letter, and charges that to the shorter n-gram that
// is left. The sum stays the same. But while a large table waits for room, its
// floor fits, and already rules out most letters.
func (o *objective) splitFloors() {
	longer := o.costs[o.first[o.Order]:o.floors]
	for n := o.Order - 1; n >= shortestFloor; n-- {
		floor := o.costs[o.floors:][o.first[n]:o.first[n+1]]
		copy(floor, longer)
		for block := range slices.Chunk(longer, len(floor)) {
			for i, cost := range block {
				floor[i] = min(floor[i], cost)
			}
		}
		for block := range slices.Chunk(longer, len(floor)) {
			for i := range block {
				block[i] -= floor[i]
			}
		}
		longer = floor
	}
}

func (o *objective) cost(key []uint8) (sum int64) {
	for i := range o.grams {
		g := &o.grams[i]
		sum += int64(g.count) * int64(o.costs[g.index(key)])
	}
	return sum
}

// bits is cost without rounding, and needs no table.
func (o *objective) bits(key []uint8) (sum float64) {
	for i := range o.grams {
		if at := o.grams[i].index(key); at < o.floors {
			sum += float64(o.grams[i].count) * bitsOf(o.next(at)[int(at)%o.Model.Size()])
		}
	}
	return sum
}
