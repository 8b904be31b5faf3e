package classify

import (
	"context"

	"lmcipher/shared/kernel"
)

const (
	// Up to narrow columns, neighbours can be so close that float32 inner products
	// would lose the distance between them, and float64 costs little.
	narrow = 32
	// gramDepth is how many terms are added in float32 before the sum moves to float64.
	gramDepth = 512
)

// A gram holds the inner product of every pair of rows.
type gram [][]float64

func newGram(ctx context.Context, x kernel.Mat, threads kernel.Threads) (gram, error) {
	g := make(gram, x.Rows)
	for i := range g {
		g[i] = make([]float64, x.Rows)
	}
	if x.Cols <= narrow {
		for i := range g {
			for j := range g {
				other := x.Row(j)
				for k, v := range x.Row(i) {
					g[i][j] += float64(v) * float64(other[k])
				}
			}
		}
		return g, ctx.Err()
	}
	product := kernel.NewMat(x.Rows, x.Rows)
	for k := 0; k < x.Cols && ctx.Err() == nil; k += gramDepth {
		part := x.Slice(0, k, x.Rows, min(gramDepth, x.Cols-k))
		threads.MatMul(product, part, part.T())
		for i, row := range g {
			for j, v := range product.Row(i) {
				row[j] += float64(v)
			}
		}
	}
	return g, ctx.Err()
}

// distance returns the squared Euclidean distance between rows i and j.
func (g gram) distance(i, j int) float64 { return g[i][i] + g[j][j] - 2*g[i][j] }
