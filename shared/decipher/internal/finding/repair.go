package finding

import (
	"slices"

	"lmcipher/shared/decipher/internal/family/breaker"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// Dropped stands in a plaintext for a null: a letter that the cipher added.
const Dropped = 0xff

func withoutDropped(letters []uint8) []uint8 {
	return slices.DeleteFunc(slices.Clone(letters), func(letter uint8) bool { return letter == Dropped })
}

// padding returns the length of the run of x, z or q that ends a plaintext, if its cipher pads.
func padding(k breaker.Key, plain []uint8) (n int) {
	last := len(plain) - 1
	for k.Padded && n < last && plain[last-n] == plain[last] && slices.Contains([]uint8{breaker.X, 'z' - 'a', 'q' - 'a'}, plain[last]) {
		n++
	}
	return n
}

// Repair returns a plaintext as it was before the cipher merged j with i and added nulls, so far as its words show that.
func Repair(l *breaker.Language, k breaker.Key, plain []uint8) []uint8 {
	plain = slices.Clone(plain)
	if n := padding(k, plain); n > 0 {
		for i := len(plain) - n + 1; i < len(plain); i++ {
			plain[i] = Dropped
		}
		prefer(l, plain, len(plain)-n, Dropped, ngram.Bit)
	}
	for i := 1; k.SplitsDoubles && i+1 < len(plain); i++ {
		if plain[i] == breaker.X && plain[i-1] == plain[i+1] {
			prefer(l, plain, i, Dropped, 0)
		}
	}
	if k.MergesJ {
		Part(l, plain, breaker.I, breaker.J)
	}
	return plain
}

// Part changes a letter to another that was written as it, wherever that reads better.
func Part(l *breaker.Language, plain []uint8, written, other uint8) {
	const margin = 2 * ngram.Bit // a lone initial can fit as well as the word I does
	var changed []int
	for i, letter := range plain {
		if letter != written {
			continue
		}
		if prefer(l, plain, i, other, margin); plain[i] == other {
			changed = append(changed, i)
		}
	}
	// Each was judged while the letters after it were still wrong, which makes “j just” of “i iust”, so it is judged again.
	for _, i := range changed {
		plain[i] = written
		prefer(l, plain, i, other, margin)
	}
}

// prefer changes one letter of a plaintext if that lowers the cost of the words around it by more than margin.
func prefer(l *breaker.Language, plain []uint8, at int, letter uint8, margin ngram.Cost) {
	// The 4-grams within near letters go first, since they are quick, and settle it if the change costs over hopeless.
	const near, around, hopeless = 3, 20, 7 * ngram.Bit
	gain := func(reach int, cost func([]uint8) ngram.Cost) ngram.Cost {
		start := max(0, at-reach)
		window := slices.Clone(plain[start:min(len(plain), at+reach+1)])
		before := cost(withoutDropped(window))
		window[at-start] = letter
		return before - cost(withoutDropped(window))
	}
	if gain(near, l.Cost) > -hopeless && gain(around, func(letters []uint8) ngram.Cost { return score.Unspaced(l.Model, l.InModel(letters)) }) > margin {
		plain[at] = letter
	}
}
