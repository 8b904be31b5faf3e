package keyprior

import "math/bits"

// A pair is a letter, its cipher letter, and how often that occurs.
type pair struct {
	plain, cipher uint8
	count         int
}

// positions tells where letters stand in a keyed alphabet, without writing it out.
// It is in the inner loop of a walk over the lexicon, so it avoids branches.
type positions struct {
	used   uint64
	length int
	index  [64]uint8
}

func (p *positions) set(keyword []uint8) {
	var before [longestWord]uint64
	var used uint64
	for i, letter := range keyword {
		before[i], used = used, used|1<<(letter&63)
	}
	for i := len(keyword) - 1; i >= 0; i-- {
		p.index[keyword[i]&63] = uint8(bits.OnesCount64(before[i]))
	}
	p.used, p.length = used, bits.OnesCount64(used)
}

func (p *positions) of(letter uint8) int {
	letter &= 63
	inTail, inKeyword := p.length+bits.OnesCount64(^p.used&(1<<letter-1)), int(p.index[letter])
	return inTail + (inKeyword-inTail)&-int(p.used>>letter&1)
}

// shifts returns the shift at which K1, K2 and K3 would have the pair.
func (p *positions) shifts(of pair, n int) [3]int {
	plain, cipher := p.of(of.plain), p.of(of.cipher)
	wrap := func(d int) int { return d + d>>63&n } // adds n if d is negative, with no branch
	return [3]int{wrap(int(of.cipher) - plain), wrap(int(of.plain) - cipher), wrap(cipher - plain)}
}

// plain returns the letter that cipher stands for.
func (p *positions) plain(kind Kind, alphabet []uint8, cipher uint8, shift int) uint8 {
	n := len(alphabet)
	switch kind {
	case K1:
		return alphabet[(int(cipher)+n-shift)%n]
	case K2:
		return uint8((p.of(cipher) + shift) % n)
	}
	return alphabet[(p.of(cipher)+n-shift)%n]
}
