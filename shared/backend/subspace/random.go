package subspace

import (
	"crypto/sha256"
	"encoding/binary"
)

// A Seed fixes one projection.
type Seed [32]byte

// A Stream is a counter-based random generator: any word can be computed without
// those before it, in 32-bit integer arithmetic that every platform and shader
// language shares. It is not a cryptographic generator, and the secrecy of the
// sealed cipher does not depend on it.
type Stream [2]uint32

// Stream returns the seed's n-th independent stream.
func (s Seed) Stream(n int) Stream {
	sum := sha256.Sum256(binary.BigEndian.AppendUint32(s[:], uint32(n)))
	return Stream{binary.BigEndian.Uint32(sum[:]), binary.BigEndian.Uint32(sum[4:])}
}

// Word returns the stream's i-th word.
func (s Stream) Word(i uint32) uint32 { return mix(mix(i+s[0]) ^ s[1]) }

// mix is MurmurHash3's 32-bit finaliser.
func mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x85ebca6b
	x = (x ^ x>>13) * 0xc2b2ae35
	return x ^ x>>16
}

// signsOf maps each byte to eight signs, lowest bit first; a set bit is -1.
var signsOf = func() (table [256][8]float32) {
	for b := range table {
		for i := range table[b] {
			table[b][i] = float32(1 - 2*(b>>i&1))
		}
	}
	return table
}()

// Signs fills dst with a row of a matrix of signs. Each row starts on a new word.
func (s Stream) Signs(dst []float32, row int) {
	for i := uint32(row * ((len(dst) + 31) / 32)); len(dst) > 0; i++ {
		word := s.Word(i)
		if len(dst) >= 32 {
			// Arrays of a known size are copied in line.
			eight := func(i int) *[8]float32 { return (*[8]float32)(dst[8*i:]) }
			a, b, c, d := signsOf[byte(word)], signsOf[byte(word>>8)], signsOf[byte(word>>16)], signsOf[word>>24]
			*eight(0), *eight(1), *eight(2), *eight(3), dst = a, b, c, d, dst[32:]
			continue
		}
		for ; len(dst) > 0; word >>= 8 {
			dst = dst[copy(dst, signsOf[byte(word)][:]):]
		}
	}
}
