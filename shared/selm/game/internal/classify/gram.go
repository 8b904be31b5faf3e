package classify

import (
	"context"

	"lmcipher/shared/kernel"
)

const (
	// maxFloat64Columns is the most columns for which inner products are taken wholly in
	// float64. With so few, neighbours can be close enough for float32 to lose the
	// distance between them, and float64 costs little.
	maxFloat64Columns = 32
	// float32Terms is how many terms of an inner product are added in float32 before
	// the sum moves to float64. It bounds the rounding error.
	float32Terms = 512
)

// A gram is a Gram matrix: it holds the inner product of every pair of rows.
type gram [][]float64

func newGram(ctx context.Context, x kernel.Mat, threads kernel.Threads) (gram, error) {
	g := make(gram, x.Rows)
	for i := range g {
		g[i] = make([]float64, x.Rows)
	}
	if x.Cols <= maxFloat64Columns {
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
	for k := 0; k < x.Cols && ctx.Err() == nil; k += float32Terms {
		part := x.Slice(0, k, x.Rows, min(float32Terms, x.Cols-k))
		threads.MatMul(product, part, part.T())
		for i, row := range g {
			for j, v := range product.Row(i) {
				row[j] += float64(v)
			}
		}
	}
	return g, ctx.Err()
}

// squaredDistance returns the squared Euclidean distance between rows i and j.
func (g gram) squaredDistance(i, j int) float64 { return g[i][i] + g[j][j] - 2*g[i][j] }
