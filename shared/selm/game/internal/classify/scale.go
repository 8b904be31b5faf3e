package classify

import (
	"math"
	"slices"

	"lmcipher/shared/kernel"
)

// columnMeans is exact for a constant column, as float64 adds equal float32
// values without rounding. Such a column therefore centres to exactly zero.
func columnMeans(rows [][]float32) []float64 {
	means := make([]float64, len(rows[0]))
	for _, row := range rows {
		for j, v := range row {
			means[j] += float64(v)
		}
	}
	for j := range means {
		means[j] /= float64(len(rows))
	}
	return means
}

// columnDeviations returns the population standard deviations.
func columnDeviations(rows [][]float32, means []float64) []float64 {
	deviations := make([]float64, len(means))
	for _, row := range rows {
		for j, v := range row {
			off := float64(v) - means[j]
			deviations[j] += off * off
		}
	}
	for j, sum := range deviations {
		deviations[j] = math.Sqrt(sum / float64(len(rows)))
	}
	return deviations
}

// standardised returns all n+m rows, with each column moved and scaled to mean 0
// and variance 1 over the training rows. A column that is constant there carries no
// information, and becomes zero in the queries too.
func (p Problem) standardised() kernel.Mat {
	means := columnMeans(p.Train)
	return rescale(p.rows(), means, columnDeviations(p.Train, means))
}

// centred returns all n+m rows, moved to the origin and divided by one common
// number. That keeps the order of distances, and their squares within float32's range.
func (p Problem) centred() kernel.Mat {
	means := columnMeans(p.Train)
	largestDeviation := slices.Max(columnDeviations(p.Train, means))
	return rescale(p.rows(), means, slices.Repeat([]float64{largestDeviation}, len(means)))
}

// rescale subtracts its mean from each column and divides by its unit. A column whose unit is 0 becomes zero.
func rescale(rows [][]float32, means, units []float64) kernel.Mat {
	x := kernel.NewMat(len(rows), len(means))
	for i, row := range rows {
		to := x.Row(i)
		for j, v := range row {
			if units[j] > 0 {
				to[j] = float32((float64(v) - means[j]) / units[j])
			}
		}
	}
	return x
}
