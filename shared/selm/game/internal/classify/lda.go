package classify

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/mat"
)

const (
	// minVariance is the square of the singular value, 1e-4, at which
	// scikit-learn's SVD solver drops a direction.
	minVariance = 1e-8
	// blockColumns is how many columns are multiplied at once, so that they stay in cache.
	blockColumns = 256
)

// LDA is linear discriminant analysis without shrinkage; a score is the log odds
// of true. Like scikit-learn's SVD solver, it ignores every direction in which the
// rows do not vary within their classes, so there may be more columns than rows.
// It scales columns itself, and standardising them first would change nothing.
func LDA(ctx context.Context, p Problem) ([]float64, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	var classes [2][][]float32
	for i, row := range p.Train {
		c := class(p.Labels[i])
		classes[c] = append(classes[c], row)
	}
	means := [2][]float64{columnMeans(classes[0]), columnMeans(classes[1])}
	z, scales := residuals(p, means)
	meanDifference := mat.NewVecDense(len(scales), nil)
	for j, scale := range scales {
		meanDifference.SetVec(j, (means[1][j]-means[0][j])*scale)
	}
	direction, err := solveCovariance(ctx, z, meanDifference)
	if err != nil {
		return nil, err
	}
	scores := make([]float64, len(p.Queries))
	for i, row := range p.Queries {
		scores[i] = logOdds(p.Labels)
		for j, v := range row {
			scores[i] += direction.AtVec(j) * scales[j] * (float64(v) - (means[0][j]+means[1][j])/2)
		}
	}
	return scores, nil
}

// residuals returns the n×d matrix z for which zᵀz is the correlation within
// classes, and the factor that gives each column unit variance within them.
func residuals(p Problem, means [2][]float64) (z *mat.Dense, scales []float64) {
	n, d := len(p.Train), len(means[0])
	z, scales = mat.NewDense(n, d, nil), make([]float64, d)
	for i, row := range p.Train {
		to, mean := z.RawRowView(i), means[class(p.Labels[i])]
		for j, v := range row {
			to[j] = float64(v) - mean[j]
			scales[j] += to[j] * to[j]
		}
	}
	for j, sum := range scales {
		if sum > 0 {
			scales[j] = math.Sqrt(float64(n) / sum)
		}
	}
	shrink := 1 / math.Sqrt(float64(n))
	for i := range n {
		row := z.RawRowView(i)
		for j := range row {
			row[j] *= scales[j] * shrink
		}
	}
	return z, scales
}

// solveCovariance returns (zᵀz)⁺v, where ⁺ is the pseudo-inverse. If z has more columns
// than rows it computes zᵀ((zzᵀ)⁺)²zv, which is equal and needs only an n×n matrix.
func solveCovariance(ctx context.Context, z *mat.Dense, v *mat.VecDense) (*mat.VecDense, error) {
	if n, d := z.Dims(); d <= n {
		return solveScatter(ctx, mat.DenseCopyOf(z.T()), v, 1)
	}
	var projected, solution mat.VecDense
	projected.MulVec(z, v)
	weights, err := solveScatter(ctx, z, &projected, 2)
	if err != nil {
		return nil, err
	}
	solution.MulVec(z.T(), weights)
	return &solution, nil
}

// solveScatter multiplies v by a power of the pseudo-inverse of aaᵀ. It keeps to
// float64, since float32's rounding is larger than minVariance.
func solveScatter(ctx context.Context, a *mat.Dense, v *mat.VecDense, power float64) (*mat.VecDense, error) {
	rows, cols := a.Dims()
	scatter := mat.NewSymDense(rows, nil)
	for k := 0; k < cols; k += blockColumns {
		scatter.SymRankK(scatter, 1, mat.DenseCopyOf(a.Slice(0, rows, k, min(k+blockColumns, cols))))
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(scatter, true) {
		return nil, errors.New("the eigenvalues of the covariance did not converge")
	}
	var eigenvectors mat.Dense
	eigen.VectorsTo(&eigenvectors)
	var coefficients, solution mat.VecDense
	coefficients.MulVec(eigenvectors.T(), v)
	for i, variance := range eigen.Values(nil) {
		if variance > minVariance {
			coefficients.SetVec(i, coefficients.AtVec(i)/math.Pow(variance, power))
		} else {
			coefficients.SetVec(i, 0)
		}
	}
	solution.MulVec(&eigenvectors, &coefficients)
	return &solution, ctx.Err()
}
