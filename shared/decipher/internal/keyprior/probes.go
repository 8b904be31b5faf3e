package keyprior

// filterPairs is the number of pairs that each keyword is first tried on.
const filterPairs = 4

// pairFilter is [positions] for a few pairs at once, a byte of a number for each
// letter: the plain ones in the low half, and the cipher ones in the high.
// It is tried on a whole lexicon, and turns nearly all of it away.
type pairFilter struct {
	n       uint32
	letters uint64
	// By letter: 0xff in the bytes that are that letter, and 1 in those that come before it.
	same, before [64]uint64
}

const ones, halfOnes = 0x0101010101010101, 0x01010101

func newPairFilter(n int, pairs [filterPairs]pair) *pairFilter {
	p := &pairFilter{n: uint32(n)}
	for i, pair := range pairs {
		for half, letter := range [...]uint8{pair.plain, pair.cipher} {
			at := 8 * (i + half*filterPairs)
			p.letters |= uint64(letter) << at
			p.same[letter] |= 0xff << at
			for later := int(letter) + 1; later < n; later++ {
				p.before[later] |= 1 << at
			}
		}
	}
	return p
}

// shifts returns, for K1, K2 and K3, the shift at which keyword gives each pair.
func (p *pairFilter) shifts(keyword []uint8) (k1, k2, k3 uint32) {
	// A letter that the keyword lacks moves back a place for each later one that it has.
	var used, length, inKeyword, index uint64
	inTail := p.letters
	for _, letter := range keyword {
		letter &= 63
		fresh := used>>letter&1 - 1
		used |= 1 << letter
		inTail += p.before[letter] & fresh
		index |= p.same[letter] & fresh & length
		inKeyword |= p.same[letter]
		length += ones & fresh
	}
	at := index | inTail&^inKeyword
	plain, cipher := uint32(at), uint32(at>>32)
	return p.minus(uint32(p.letters>>32), plain), p.minus(uint32(p.letters), cipher), p.minus(cipher, plain)
}

// minus subtracts each byte, around the key alphabet.
func (p *pairFilter) minus(a, b uint32) uint32 {
	const tops = halfOnes << 7
	d := (a | tops) - b
	return (d + (^d&tops>>7)*p.n) &^ tops
}

// threeAlike returns the value that three or all of the four bytes have, if any.
func threeAlike(four uint32) (value int, ok bool) {
	a, b, c, d := uint8(four), uint8(four>>8), uint8(four>>16), uint8(four>>24)
	if a == b {
		return int(a), a == c || a == d
	}
	return int(c), c == d && (c == a || c == b)
}
