package exact

import "math/bits"

// A table has a cost for each way to give letters to the symbols of its scope.
// The last symbol varies fastest.
type table struct {
	scope
	cells []int64
	// parts, for three symbols or more, are the tables of the scope without its
	// last symbol, without its first, and of those two alone.
	parts [3]int
	// inner says that the table is part of another, and is updated with it.
	inner bool
}

// A node is the keys that give each symbol a letter from its domain. For any
// of them that could beat the best key so far, the cost is
//
//	base + its unary costs + its entries in tables + the prices of the letters it
//	leaves unused + the grams that are still waiting,
//
// and no term is negative. So base is a lower bound, and the work at a node is
// to move cost into base without changing the sum.
type node struct {
	// free lists the symbols with a choice. The others have their letter in key.
	free    []uint8
	key     [maxLetters]uint8
	domains [maxLetters][]uint8
	letters [maxLetters][maxLetters]uint8 // behind domains

	base int64
	// unary has the cost of each letter in the domain of each free symbol.
	unary  [maxLetters][]int64
	tables []table
	// prices are the Hungarian method's dual values of the letters.
	prices [maxLetters]int64
	// waiting counts the n-grams that are in no table yet, for lack of memory.
	waiting int
}

// masks has a bit for each letter that is left to each symbol.
type masks [maxLetters]uint64

// propagate takes the letter of each settled symbol from the others, and
// reports whether all still have one.
func (m *masks) propagate(symbols []uint8) bool {
	for taken, again := uint64(0), true; again; {
		again = false
		for _, v := range symbols {
			if m[v] == 0 {
				return false
			}
			if letter := m[v]; letter&(letter-1) == 0 && taken&letter == 0 {
				for _, w := range symbols {
					m[w] &^= letter
				}
				m[v], taken, again = letter, taken|letter, true
			}
		}
	}
	return true
}

// cellCount is the number of cells that a scope's table needs.
func (m *masks) cellCount(s *scope) int {
	cells := 1
	for _, v := range s.list() {
		cells *= bits.OnesCount64(m[v])
	}
	return cells
}

// cellCount is the number of cells that the node's tables would need if cut down to keep.
func (n *node) cellCount(keep *masks) (cells int) {
	for i := range n.tables {
		cells += keep.cellCount(&n.tables[i].scope)
	}
	return cells
}

// strides returns the step through a table's cells along each axis.
func (n *node) strides(s *scope) (strides [MaxOrder]int32) {
	for axis, stride := int(s.n)-1, 1; axis >= 0; axis-- {
		strides[axis], stride = int32(stride), stride*len(n.domains[s.symbols[axis]])
	}
	return strides
}
