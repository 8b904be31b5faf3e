// Package grams keeps track of where a cipher's n-grams lie in a table of costs
// while its key changes. An n-gram's entry is its letters read as the digits of
// a number. So a new letter for one symbol moves only the n-grams that hold that
// symbol, each by a fixed stride, and nothing has to be looked up again.
package grams

import (
	"iter"
	"slices"
)

// Strides yields each different symbol of an n-gram, in order, with how far the
// n-gram's entry moves when that symbol's letter goes up by one. base is the
// number of values that a digit has.
func Strides(symbols []int32, base int32) iter.Seq2[int32, int32] {
	return func(yield func(symbol, stride int32) bool) {
		for first, symbol := range symbols {
			if slices.Index(symbols, symbol) < first {
				continue
			}
			var stride int32
			for _, other := range symbols[first:] {
				if stride *= base; other == symbol {
					stride++
				}
			}
			if !yield(symbol, stride) {
				return
			}
		}
	}
}

// A Use is an n-gram that holds a symbol.
type Use struct {
	// Gram is the n-gram's number, Stride is as in [Strides], and Count is how often the n-gram occurs.
	Gram, Stride, Count int32
}

// An Index holds the entries of some n-grams under the current key.
type Index struct {
	// Entries has each n-gram's place in the table, and Uses the n-grams of each symbol.
	Entries []int32
	Uses    [][]Use
	origins []int32
}

// NewIndex returns an empty index for a number of different symbols.
func NewIndex(symbols int) Index { return Index{Uses: make([][]Use, symbols)} }

// Add appends an n-gram that occurs count times, and whose entry is origin when all its letters are 0.
func (x *Index) Add(origin, count int32, strides iter.Seq2[int32, int32]) {
	for symbol, stride := range strides {
		x.Uses[symbol] = append(x.Uses[symbol], Use{int32(len(x.Entries)), stride, count})
	}
	x.Entries, x.origins = append(x.Entries, origin), append(x.origins, origin)
}

// Set makes key the current one.
func (x *Index) Set(key []uint8) {
	copy(x.Entries, x.origins)
	for symbol, letter := range key {
		x.Move(symbol, int32(letter))
	}
}

// Move adds step to a symbol's letter.
func (x *Index) Move(symbol int, step int32) {
	for _, u := range x.Uses[symbol] {
		x.Entries[u.Gram] += step * u.Stride
	}
}
