package exact

import (
	"context"
	"errors"
	"math"

	"lmcipher/shared/decipher/internal/clock"
	"lmcipher/shared/decipher/internal/grams"
)

const (
	// maxMessages allows six different symbols of 26 or 27, which take about a second.
	maxMessages = 250_000_000
	// maxSummed symbols are few enough that no likely message's probability underflows.
	maxSummed = 32
)

// ErrTooLong is returned by SumEquivocation for a cipher that has too many keys or symbols.
var ErrTooLong = errors.New("the cipher is too long to sum over every key")

// SumEquivocation computes the equivocation exactly, over every key.
func (p Problem) SumEquivocation(ctx context.Context) (Equivocation, error) {
	t, text, err := prepareEquivocation(p)
	if err != nil {
		return Equivocation{}, err
	}
	if len(p.Cipher) > maxSummed || keyBits(p.Letters)-keyBits(p.Letters-p.Symbols) > math.Log2(maxMessages) {
		return Equivocation{}, ErrTooLong
	}
	// Symbols get their letters in order, so each n-gram is scored with its highest symbol.
	s := &summer{windowTable: t, ctx: ctx, letters: p.Letters, index: grams.NewIndex(p.Symbols), completed: make([][]grams.Use, p.Symbols)}
	symbols := make([]int32, len(text))
	probability, bits := 1.0, 0.0
	w := t.start // with the first letter for every symbol
	for i, symbol := range text {
		if symbols[i] = int32(symbol); int(symbol) == p.Symbols {
			w = t.push(w, t.space)
		} else {
			w = t.push(w, 0)
		}
		highest := int32(-1)
		s.index.Add(int32(w), 1, func(yield func(symbol, stride int32) bool) {
			for v, stride := range grams.Strides(symbols[max(0, i+1-p.Order):i+1], 1<<6) {
				if int(v) < p.Symbols {
					highest = max(highest, v)
					yield(v, stride)
				}
			}
		})
		if highest < 0 {
			probability, bits = probability*t.probability[w], bits+t.bits[w]
		} else {
			uses := s.index.Uses[highest]
			s.completed[highest] = append(s.completed[highest], uses[len(uses)-1])
		}
	}
	s.choose(0, 0, probability, bits)
	return s.result(p), s.err
}

// A summer goes through every key, and adds up the messages that they give.
type summer struct {
	*windowTable
	tally
	ctx     context.Context
	err     error
	letters int
	// index has each position's window, with the letters chosen so far. completed lists
	// for each symbol the windows whose other symbols come earlier.
	index     grams.Index
	completed [][]grams.Use
}

// choose adds every message that extends the letters of the symbols before this one.
func (s *summer) choose(symbol int, used uint64, probability, bits float64) {
	completed, last := s.completed[symbol], symbol == len(s.completed)-1
	if symbol == 2 && s.err == nil {
		s.err = clock.Err(s.ctx)
	}
	var sum tally
	for letter := 0; letter < s.letters && s.err == nil; letter++ {
		if used>>letter&1 == 1 {
			continue
		}
		p, b := probability, bits
		for _, u := range completed {
			w := s.index.Entries[u.Gram] + u.Stride*int32(letter)
			p, b = p*s.probability[w], b+s.windowTable.bits[w]
		}
		if last {
			sum.weight, sum.bits, sum.messages = sum.weight+p, sum.bits+p*b, sum.messages+1
			continue
		}
		s.index.Move(symbol, int32(letter))
		s.choose(symbol+1, used|1<<letter, p, b)
		s.index.Move(symbol, -int32(letter))
	}
	s.tally = tally{s.weight + sum.weight, s.tally.bits + sum.bits, s.messages + sum.messages}
}
