package game

import (
	"math"
	"math/rand/v2"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mathext"
)

const (
	// informationNeighbours is the estimator's k, at scikit-learn's default.
	informationNeighbours = 3
	// jitter is the standard deviation, as a share of a feature's range, of noise that
	// is added to break ties, since the estimator cannot rank equal values.
	jitter = 1e-10
)

// MutualInformation estimates how much each feature tells about which message a
// ciphertext holds. The unit is the nat: with as many of a as of b, a feature that
// gives the message away has ln 2 ≈ 0.693, which is one bit.
//
// The estimator is that of Ross (2014) with three neighbours, as in scikit-learn's
// mutual_info_classif. It is noisy: a feature that tells nothing can get 0.02
// from 500 ciphertexts a message, and more from fewer. A constant one gets 0. The
// seed only breaks ties. The ciphertexts must be as [Play] requires.
func MutualInformation(a, b [][]float32, seed uint64) (map[string]float64, error) {
	if err := checkPair(a, b); err != nil {
		return nil, err
	}
	columns := map[string][]float64{}
	for _, theta := range slices.Concat(a, b) {
		for name, v := range Features(theta) {
			columns[name] = append(columns[name], v)
		}
	}
	nats := map[string]float64{}
	rng := rand.New(rand.NewPCG(seed, streamJitter))
	for _, name := range FeatureNames {
		values := columns[name]
		lo, hi := slices.Min(values), slices.Max(values)
		if lo == hi {
			nats[name] = 0
			continue
		}
		for i, v := range values {
			values[i] = (v-lo)/(hi-lo) + jitter*rng.NormFloat64()
		}
		nats[name] = rossEstimate(values[:len(a)], values[len(a):])
	}
	return nats, nil
}

// rossEstimate returns the mutual information, in nats, between a value and which of
// a and b it is in. For each value it finds the distance to its k-th nearest neighbour
// in its own class, and counts the values of both classes that are nearer. It sorts a and b.
func rossEstimate(a, b []float64) float64 {
	all := slices.Concat(a, b)
	slices.Sort(all)
	sum := 0.0
	for _, class := range [][]float64{a, b} {
		slices.Sort(class)
		for i, v := range class {
			radius := neighbourDistance(class, i)
			first := sort.Search(len(all), func(j int) bool { return v-all[j] < radius })
			end := sort.Search(len(all), func(j int) bool { return all[j]-v >= radius })
			sum += digamma(len(class)) + digamma(max(end-first, 1))
		}
	}
	return max(0, digamma(len(all))+digamma(informationNeighbours)-sum/float64(len(all)))
}

// neighbourDistance returns the distance from sorted[i] to its k-th nearest neighbour.
func neighbourDistance(sorted []float64, i int) float64 {
	radius := math.Inf(1)
	for lo := max(0, i-informationNeighbours); lo <= i && lo+informationNeighbours < len(sorted); lo++ {
		radius = min(radius, max(sorted[i]-sorted[lo], sorted[lo+informationNeighbours]-sorted[i]))
	}
	return radius
}

func digamma(n int) float64 { return mathext.Digamma(float64(n)) }
