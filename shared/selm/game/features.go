package game

import "math"

// A Feature is one of the six numbers that sum up a ciphertext. It indexes the
// results of [Features] and [MutualInformation].
type Feature int

// The features, and their number.
const (
	L1 Feature = iota
	L2
	Max
	Mean
	Min
	SD // the population standard deviation
	NumFeatures
)

// String returns the feature's short name.
func (f Feature) String() string {
	return [NumFeatures]string{"L1", "L2", "max", "mean", "min", "sd"}[f]
}

// Features sums up θ, which must not be empty.
func Features(theta []float32) [NumFeatures]float64 {
	var sum, absolute, squares float64
	lo, hi := theta[0], theta[0]
	for _, v := range theta {
		x := float64(v)
		sum, absolute, squares = sum+x, absolute+math.Abs(x), squares+x*x
		lo, hi = min(lo, v), max(hi, v)
	}
	n := float64(len(theta))
	mean, spread := sum/n, 0.0
	for _, v := range theta {
		off := float64(v) - mean
		spread += off * off
	}
	return [NumFeatures]float64{
		L1: absolute, L2: math.Sqrt(squares), Max: float64(hi), Mean: mean, Min: float64(lo), SD: math.Sqrt(spread / n),
	}
}

// summarise replaces each ciphertext by its features, at the precision of θ itself.
func summarise(ciphertexts [][]float32) [][]float32 {
	rows := make([][]float32, len(ciphertexts))
	for i, theta := range ciphertexts {
		for _, v := range Features(theta) {
			rows[i] = append(rows[i], float32(v))
		}
	}
	return rows
}
