package construction

// Pack joins levels of the given width, lowest bit first.
func Pack(levels []uint8, bits int) []byte {
	packed := make([]byte, (len(levels)*bits+7)/8+1)
	for i, level := range levels {
		at, shifted := i*bits/8, uint(level)<<(i*bits%8)
		packed[at] |= byte(shifted)
		packed[at+1] |= byte(shifted >> 8)
	}
	return packed[:len(packed)-1]
}

// Unpack returns the first n levels that Pack joined.
func Unpack(packed []byte, n, bits int) []uint8 {
	levels := make([]uint8, n)
	for i := range levels {
		first, last := i*bits/8, (i*bits+bits-1)/8
		levels[i] = uint8((uint(packed[first]) | uint(packed[last])<<8) >> (i * bits % 8) & (1<<bits - 1))
	}
	return levels
}
