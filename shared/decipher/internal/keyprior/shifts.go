package keyprior

import "lmcipher/shared/kernel"

// shiftCosts finds what a puzzle's single letters cost under a keyed alphabet, at every
// shift at once. Its floats hold small whole numbers, so every platform adds them alike.
type shiftCosts struct {
	*keyAlphabet
	counts []int // of each symbol
	// The costs of the letters of the plain alphabet, and of the keyed one backwards. Both go
	// round twice, so that a stretch of either is one symbol's cost at each shift.
	plain, keyedBackwards []float32
	sums                  [len(keywordKinds)][]float32
}

// newShiftCosts takes the cost of each of the model's letters.
func newShiftCosts(r *keyAlphabet, single []uint8, counts []int) *shiftCosts {
	const vector = 16 // floats: the kernels are quickest on a multiple of this
	width := (r.n + vector - 1) / vector * vector
	s := &shiftCosts{keyAlphabet: r, counts: counts, plain: make([]float32, r.n+width), keyedBackwards: make([]float32, 2*r.n+width)}
	for i := range s.plain {
		s.plain[i] = float32(single[r.out[i%r.n]])
	}
	for kind := range s.sums {
		s.sums[kind] = make([]float32, width)
	}
	return s
}

// under returns the costs for K1, K2 and K3, by shift. They are valid until the next call.
func (s *shiftCosts) under(alphabet []uint8, at *positions) [len(keywordKinds)][]float32 {
	for i, letter := range alphabet {
		s.keyedBackwards[s.n-1-i], s.keyedBackwards[2*s.n-1-i] = s.plain[letter], s.plain[letter]
	}
	for _, sums := range s.sums {
		clear(sums)
	}
	for symbol, place := range s.places {
		keyed := at.of(place)
		for kind, costs := range [...][]float32{s.keyedBackwards[s.n-1-int(place):], s.plain[keyed:], s.keyedBackwards[s.n-1-keyed:]} {
			kernel.Axpy(s.sums[kind], costs[:len(s.sums[kind])], float32(s.counts[symbol]))
		}
	}
	return s.sums
}
