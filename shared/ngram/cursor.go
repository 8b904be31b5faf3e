package ngram

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// A cursor reads one section of a file. Past the end it gives zeros, so that a
// section whose content is wrong makes a poor model, and never a crash.
type cursor []byte

func (c *cursor) byte() (b byte) {
	if len(*c) > 0 {
		b, *c = (*c)[0], (*c)[1:]
	}
	return b
}

// continues is the bit that is set in every byte of a varint but the last.
const continues = 0x80

func (c *cursor) number() uint64 {
	if len(*c) > 0 && (*c)[0] < continues { // as most are
		return uint64(c.byte())
	}
	value, n := binary.Uvarint(*c)
	if n <= 0 {
		*c = nil
		return 0
	}
	*c = (*c)[n:]
	return value
}

func (c *cursor) take(n uint64) (taken []byte) {
	n = min(n, uint64(len(*c)))
	taken, *c = (*c)[:n], (*c)[n:]
	return taken
}

// runningSums reads a varint for each of sums, and stores the total so far. It has no
// branch on a number's length, which no processor can predict.
func (c *cursor) runningSums(sums []Word) {
	data, at := *c, 0
	var sum, shift uint32
	for i := 0; i < len(sums) && at < len(data); at++ {
		b := uint32(data[at])
		more := b / continues
		sum += b % continues << (shift & 31)
		sums[i] = Word(sum & math.MaxInt32)
		i, shift = i+int(1-more), (shift+7)&-more
	}
	*c = data[at:]
}

// takeNumbers returns the bytes of the next n varints.
func (c *cursor) takeNumbers(n int) []byte {
	return c.take(uint64(lengthOf(*c, n, continues, continues)))
}

// eachByte, times a byte, is eight copies of it. The functions below use it to read eight bytes at a time.
const eachByte = 0x0101010101010101

// countBits counts the bits of mask that are set in the bytes of data.
func countBits(data []byte, mask byte) (n int) {
	for ; len(data) >= 8; data = data[8:] {
		n += bits.OnesCount64(binary.LittleEndian.Uint64(data) & (eachByte * uint64(mask)))
	}
	for _, b := range data {
		n += bits.OnesCount8(b & mask)
	}
	return n
}

// lengthOf returns the length of the first n runs of data, or of all data if it has fewer.
// A run ends with a byte in which the bit flag is not as it is in inside.
func lengthOf(data []byte, n int, flag, inside byte) (length int) {
	for ; n > 0 && length+8 <= len(data); length += 8 {
		ends := (binary.LittleEndian.Uint64(data[length:]) ^ eachByte*uint64(inside)) & (eachByte * uint64(flag))
		if found := bits.OnesCount64(ends); found < n {
			n -= found
			continue
		}
		// Each byte of counts is the number of ends up to it. Those under n get no top bit.
		counts := ends >> bits.TrailingZeros8(flag) * eachByte
		return length + 1 + bits.TrailingZeros64((counts+eachByte*uint64(0x80-n))&(eachByte*0x80))/8
	}
	for ; n > 0 && length < len(data); length++ {
		if (data[length]^inside)&flag != 0 {
			n--
		}
	}
	return length
}

// allBelow reports whether every byte of data is under limit, which is at most 128.
func allBelow(data []byte, limit int) bool {
	var over uint64
	for ; len(data) >= 8; data = data[8:] {
		x := binary.LittleEndian.Uint64(data)
		over |= x | (x + eachByte*uint64(0x80-limit))
	}
	for _, b := range data {
		over |= uint64(b) | (uint64(b) + uint64(0x80-limit))
	}
	return over&(eachByte*0x80) == 0
}
