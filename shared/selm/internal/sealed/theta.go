package sealed

import (
	"math"

	"lmcipher/shared/backend"
	"lmcipher/shared/selm/internal/construction"
)

// The default grid has only -1 and 1, whose levels are their inverted sign bits. Going
// straight between the two is most of what the host does for a chunk, beside a GPU.

// pack returns θ, which is on the grid, as it is stored.
func pack(grid backend.Grid, theta []float32) []byte {
	if grid == 1 && len(theta)%8 == 0 {
		packed := make([]byte, len(theta)/8)
		for i := range packed {
			x := (*[8]float32)(theta[8*i:])
			sign := func(j int) uint32 { return math.Float32bits(x[j]) >> 31 << j }
			packed[i] = ^byte(sign(0) | sign(1) | sign(2) | sign(3) | sign(4) | sign(5) | sign(6) | sign(7))
		}
		return packed
	}
	levels := make([]uint8, len(theta))
	for i, x := range theta {
		levels[i] = grid.Level(x)
	}
	return construction.Pack(levels, int(grid))
}

// unpack returns the n coordinates that pack was given.
func unpack(grid backend.Grid, packed []byte, n int) []float32 {
	theta := make([]float32, n)
	if grid == 1 && n%8 == 0 {
		for i, b := range packed[:n/8] {
			x := (*[8]float32)(theta[8*i:])
			value := func(j int) float32 { return math.Float32frombits(uint32(^b>>j)<<31 | math.Float32bits(1)) }
			x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7] = value(0), value(1), value(2), value(3), value(4), value(5), value(6), value(7)
		}
		return theta
	}
	for i, level := range construction.Unpack(packed, n, int(grid)) {
		theta[i] = grid.Value(level)
	}
	return theta
}
