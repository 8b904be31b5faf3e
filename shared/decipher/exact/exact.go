// Package exact finds the most probable key of a substitution cipher under a
// letter n-gram model, and proves that no key is better. The problem is the
// integer program of Ravi and Knight (2008), which WriteLP writes out. Solve
// reaches the same optimum by a depth-first branch and bound:
//
//  1. The cipher's n-grams are summed into cost tables, one for each set of symbols
//     that occur together. After that, the cipher's length no longer matters.
//  2. A sweep moves cost from each table to the smaller tables inside it, and on to
//     single symbols, without changing what any key costs. This is coordinate ascent
//     on the dual of the linear relaxation.
//  3. The Hungarian method gives the symbols different letters at the least cost in
//     those single tables. That is a lower bound, and also a key, which swaps improve.
//  4. A letter, or a table's entry, is dropped once its bound reaches the best key's cost.
//  5. When sweeps stop paying, the search tries each letter for the commonest symbol.
//     The children inherit the tables, cut down to the letters that are left.
//
// An n-gram whose table does not fit in memory waits until fewer letters are left,
// which weakens the bound and never falsifies it.
//
// The package also measures equivocation: how much doubt a cipher leaves about its
// message and its key.
package exact

import (
	"context"
	"errors"
	"fmt"
	"math"
)

const (
	// MaxOrder is the highest order that Solve takes. Orders 4 and 5 suit
	// puzzles that have word breaks and up to a few hundred letters.
	MaxOrder = 5
	// MaxLPOrder is the highest order that WriteLP takes.
	MaxLPOrder = 3
	// MaxEquivocationOrder is the highest for which equivocation and entropy are measured.
	MaxEquivocationOrder = 3
	// PaperSample is the number of messages from which Ravi and Knight estimate equivocation.
	PaperSample = 100_000
	// Break stands between the words of a cipher.
	Break = -1

	// maxLetters leaves room for the space in a 64-bit set of letters.
	maxLetters = 62
	// maxLength keeps the cost of any key below that of a ruled-out entry.
	maxLength = 1 << 22
)

// errNoKey is returned when Problem.Allowed rules out every key.
var errNoKey = errors.New("the hints contradict each other: no one-to-one key obeys them all")

// A Model gives the probability of each letter after a context. If it has
// spaces, the space is its last letter.
type Model interface {
	Size() int
	Next(context []uint8) []float64
}

// A Problem is a cipher and the model that judges its plaintexts. With spaces,
// the text follows one space and is followed by another, which are the paper's
// start and end symbols.
type Problem struct {
	// Cipher holds symbols from 0 to Symbols-1, and a Break between words.
	Cipher []int32
	// Letters does not count the space.
	Symbols, Letters int
	// Allowed, if not nil, has for each symbol a bit for each letter that it may be.
	Allowed []uint64
	Model   Model
	Order   int
	// Start is an optional key to improve on. It is ignored unless it is
	// one-to-one and allowed.
	Start []uint8
}

// A Result is the best key found, and how much better another could be.
type Result struct {
	// Key has the letter of each symbol.
	Key []uint8
	// Bits is -log2 of the plaintext's probability. No key costs less than Bound.
	Bits, Bound float64
	// Optimal says that the search ended, so that Bound equals Bits.
	Optimal bool
	// Nodes is the size of the search tree.
	Nodes int
}

// Solve returns the most probable one-to-one key. If ctx ends first it returns
// the best key so far, and no error. progress, which may be nil, is told of a
// better key or bound at most 20 times a second.
func Solve(ctx context.Context, p Problem, progress func(Result)) (Result, error) {
	if err := p.Check(); err != nil {
		return Result{}, err
	}
	return newSearch(ctx, p, progress).run()
}

// Read returns the plaintext under key, as the model's letters.
func (p *Problem) Read(key []uint8) []uint8 {
	text := make([]uint8, len(p.Cipher))
	for i, c := range p.Cipher {
		text[i] = uint8(p.Letters)
		if c != Break {
			text[i] = key[c]
		}
	}
	return text
}

func (p *Problem) spaces() bool { return p.Model.Size() > p.Letters }

// allowed returns the mask of the letters that a symbol may be.
func (p *Problem) allowed(symbol int) uint64 {
	all := uint64(1)<<p.Letters - 1
	if p.Allowed == nil {
		return all
	}
	return all & p.Allowed[symbol]
}

// Check reports what is wrong with the problem, short of hints that contradict each other.
func (p *Problem) Check() error {
	switch {
	case p.Order < 1 || p.Order > MaxOrder:
		return fmt.Errorf("the order must be from 1 to %d, not %d", MaxOrder, p.Order)
	case p.Letters < 1 || p.Letters > maxLetters:
		return fmt.Errorf("the alphabet must have from 1 to %d letters, not %d", maxLetters, p.Letters)
	case p.Model == nil || p.Model.Size() != p.Letters && p.Model.Size() != p.Letters+1:
		return fmt.Errorf("the model is not one of %d letters", p.Letters)
	case math.Pow(float64(p.Model.Size()), float64(p.Order)) > maxModelCells:
		return fmt.Errorf("an alphabet of %d letters is too large for an exact search of order %d", p.Letters, p.Order)
	case len(p.Cipher) == 0:
		return errors.New("the cipher is empty")
	case len(p.Cipher) > maxLength:
		return fmt.Errorf("the cipher is longer than the limit of %d symbols", maxLength)
	case p.Symbols > p.Letters:
		return fmt.Errorf("the cipher has %d different symbols, and a one-to-one key has only %d letters for them", p.Symbols, p.Letters)
	case p.Allowed != nil && len(p.Allowed) != p.Symbols:
		return fmt.Errorf("there are hints for %d symbols, and the cipher has %d", len(p.Allowed), p.Symbols)
	}
	for i, c := range p.Cipher {
		switch {
		case c < Break || int(c) >= p.Symbols:
			return fmt.Errorf("the cipher holds symbol %d, and there are only %d", c, p.Symbols)
		case c == Break && !p.spaces():
			return errors.New("the cipher has word breaks, and the model has none")
		case c == Break && (i == 0 || i == len(p.Cipher)-1):
			return errors.New("the cipher starts or ends with a word break")
		}
	}
	return nil
}
