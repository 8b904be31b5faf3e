package envelope

// A Record is what is stored for one chunk.
type Record struct {
	// Length is the chunk's, in bytes.
	Length int
	// Attempt counts the subspaces that were tried before this one.
	Attempt uint8
	// Theta is the coordinates, packed.
	Theta []byte
}

func (p Params) thetaSize(n int) int { return (p.Dim(n)*p.Bits + 7) / 8 }

// Chunks returns the lengths of the chunks of a group of n bytes.
func (p Params) Chunks(n int) []int {
	lengths := make([]int, 0, (n+p.ChunkBytes-1)/p.ChunkBytes)
	for ; n > 0; n -= p.ChunkBytes {
		lengths = append(lengths, min(n, p.ChunkBytes))
	}
	return lengths
}
