package sealed

import (
	"math/rand/v2"
	"slices"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/selm/internal/construction"
)

func TestThetaIsStoredAsItsLevels(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, grid := range []backend.Grid{1, 4} {
		for _, n := range []int{64, 67, 1280} {
			levels, theta := make([]uint8, n), make([]float32, n)
			for i := range levels {
				levels[i] = uint8(rng.IntN(1 << grid))
				theta[i] = grid.Value(levels[i])
			}
			want := construction.Pack(levels, int(grid))
			if !slices.Equal(pack(grid, theta), want) || !slices.Equal(unpack(grid, want, n), theta) {
				t.Errorf("%d coordinates of %d bits are packed or unpacked wrongly", n, grid)
			}
		}
	}
}
