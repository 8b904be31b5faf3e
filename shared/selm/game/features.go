package game

import "math"

// FeatureNames lists the six summary statistics of a ciphertext, which are the keys
// of the maps that [Features] and [MutualInformation] return. They are the L1 and L2
// norms of θ, and the largest, mean and smallest of its coordinates and their
// population standard deviation.
var FeatureNames = [...]string{"L1", "L2", "max", "mean", "min", "sd"}

// Features returns the summary statistics of θ, which must not be empty.
func Features(theta []float32) map[string]float64 {
	var sum, absolute, squares float64
	lo, hi := theta[0], theta[0]
	for _, v := range theta {
		x := float64(v)
		sum, absolute, squares = sum+x, absolute+math.Abs(x), squares+x*x
		lo, hi = min(lo, v), max(hi, v)
	}
	n := float64(len(theta))
	mean, squaredDeviations := sum/n, 0.0
	for _, v := range theta {
		deviation := float64(v) - mean
		squaredDeviations += deviation * deviation
	}
	return map[string]float64{
		"L1": absolute, "L2": math.Sqrt(squares), "max": float64(hi), "mean": mean, "min": float64(lo), "sd": math.Sqrt(squaredDeviations / n),
	}
}

// featureRows replaces each ciphertext by its features, at the precision of θ itself.
func featureRows(ciphertexts [][]float32) [][]float32 {
	rows := make([][]float32, len(ciphertexts))
	for i, theta := range ciphertexts {
		features := Features(theta)
		for _, name := range FeatureNames {
			rows[i] = append(rows[i], float32(features[name]))
		}
	}
	return rows
}
