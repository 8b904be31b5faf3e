package backend

import "math"

// A Grid is the 2ⁿ evenly spaced values from -1 to 1 that a coordinate of n
// bits can take, for n from 1 to 8.
type Grid int

// Value returns the coordinate at a level. Levels are numbered from 0 for -1.
func (g Grid) Value(level uint8) float32 {
	top := 1<<g - 1
	return float32(2*int(level)-top) / float32(top)
}

// Level returns the level nearest to x.
func (g Grid) Level(x float32) uint8 {
	top := int32(1)<<g - 1
	return uint8(min(max(int32((x+1)*float32(top)/2+0.5), 0), top))
}

const signBit = 1 << 31

// round clips the latent values to ±latentLimit, and sets theta to the nearest values of the grid.
func (g Grid) round(theta, latent []float32) {
	theta = theta[:len(latent)]
	if g == 1 { // This is the default, and the nearest of its two values has the same sign.
		for i, x := range latent {
			latent[i], theta[i] = clip(x), math.Float32frombits(math.Float32bits(x)&signBit|math.Float32bits(1))
		}
		return
	}
	for i, x := range latent {
		x = clip(x)
		latent[i], theta[i] = x, g.Value(g.Level(x))
	}
}

// clip bounds x to ±latentLimit. It compares bits, which takes no branch.
func clip(x float32) float32 {
	bits := math.Float32bits(x)
	return math.Float32frombits(bits&signBit | min(bits&^signBit, math.Float32bits(latentLimit)))
}
