package backend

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

// round clips the latent values to ±latentLimit, and sets theta to the nearest values of the grid.
func (g Grid) round(theta, latent []float32) {
	for i, x := range latent {
		if x > latentLimit {
			latent[i] = latentLimit
		} else if x < -latentLimit {
			latent[i] = -latentLimit
		}
	}
	if g == 1 { // This is the default. With a constant grid the compiler removes the division.
		for i, x := range latent {
			theta[i] = Grid(1).Value(Grid(1).Level(x))
		}
		return
	}
	for i, x := range latent {
		theta[i] = g.Value(g.Level(x))
	}
}
