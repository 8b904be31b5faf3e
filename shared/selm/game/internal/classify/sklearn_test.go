package classify

import (
	"encoding/json"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat"

	"lmcipher/shared/kernel"
	"lmcipher/shared/selm/game/internal/peer"
)

func problem(name string, n, m int) Problem {
	rows, labels := peer.Data(name, n+m)
	return Problem{Train: rows[:n], Labels: labels[:n], Queries: rows[n:], Seed: 1}
}

// eachCase runs a test on every data set that scikit-learn has answered.
func eachCase(t *testing.T, test func(*testing.T, Problem, peer.Case)) {
	for _, c := range peer.Load(t).Cases {
		t.Run(c.Name, func(t *testing.T) { test(t, problem(c.Name, c.Train, c.Queries), c) })
	}
}

func run(t *testing.T, c Classifier, p Problem) []float64 {
	t.Helper()
	scores, err := c(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	if len(scores) != len(p.Queries) {
		t.Fatalf("%d scores for %d queries", len(scores), len(p.Queries))
	}
	return scores
}

// near allows each value an error of tolerance times the largest that is wanted.
func near(t *testing.T, got, want []float64, tolerance float64) {
	t.Helper()
	var worst, largest float64
	for i := range got {
		worst, largest = max(worst, math.Abs(got[i]-want[i])), max(largest, math.Abs(want[i]))
	}
	t.Logf("relative error %.2g", worst/largest)
	if !(worst/largest <= tolerance) {
		t.Errorf("want at most %g", tolerance)
	}
}

// alike is for classifiers that make random choices, which the two sides cannot share.
func alike(t *testing.T, got, want []float64, correlation, agreement float64) {
	t.Helper()
	same := 0
	for i := range got {
		same += class((got[i] > 0) == (want[i] > 0))
	}
	r, share := stat.Correlation(got, want, nil), float64(same)/float64(len(got))
	t.Logf("correlation %.4f, same guess in %.2f", r, share)
	if !(r >= correlation && share >= agreement) {
		t.Errorf("want at least %g and %g", correlation, agreement)
	}
}

func TestKNNMatchesSklearn(t *testing.T) {
	eachCase(t, func(t *testing.T, p Problem, c peer.Case) { near(t, run(t, KNN, p), c.KNN, 1e-9) })
}

func TestLDAMatchesSklearn(t *testing.T) {
	eachCase(t, func(t *testing.T, p Problem, c peer.Case) { near(t, run(t, LDA, p), c.LDA, 1e-4) })
}

func TestSVMMatchesSklearn(t *testing.T) {
	var settings []setting
	if err := json.Unmarshal(peer.Load(t).Settings, &settings); err != nil {
		t.Fatal(err)
	}
	eachCase(t, func(t *testing.T, p Problem, c peer.Case) {
		g, err := newGram(t.Context(), p.standardised(), 1)
		if err != nil {
			t.Fatal(err)
		}
		scores, accuracies, err := searchSVM(t.Context(), p, settings)
		if err != nil {
			t.Fatal(err)
		}
		// Both solvers stop just short of the optimum, so a row or two on the boundary
		// can flip, and either of two close settings can win.
		near(t, accuracies, c.SVMAccuracies, 0.025)
		alone := func(i int) []float64 {
			var k kernel.Mat
			settings[i].kernelMatrix(&k, g)
			return fitSVM(t.Context(), k, p.Labels, finalFold(c.Train, c.Queries), settings[i].C)
		}
		best := firstBest(accuracies)
		if !slices.Equal(scores, alone(best)) || c.SVMAccuracies[best] < slices.Max(c.SVMAccuracies)-0.005 {
			t.Errorf("the scores are not those of the best setting")
		}
		for i, want := range c.SVM {
			t.Run(settings[i].Kernel, func(t *testing.T) { near(t, alone(i), want, 5e-3) })
		}
	})
}

// Scikit-learn picks at random among equally good splits, which small nodes often have.
func TestBoostMatchesSklearn(t *testing.T) {
	eachCase(t, func(t *testing.T, p Problem, c peer.Case) { alike(t, run(t, Boost, p), c.Boost, 0.98, 0.93) })
}

func TestNetworkResemblesSklearn(t *testing.T) {
	eachCase(t, func(t *testing.T, p Problem, c peer.Case) {
		bar := 0.9
		if len(p.Train[0]) > c.Train {
			// Training cannot reach the directions that no row spans: they keep their random start.
			bar = 0.6
		}
		alike(t, run(t, Network(256), p), c.Network, bar, bar)
	})
}

// With the same start and order, and neither dropout nor decay, the steps are the same.
func TestNetworkStepsMatchSklearn(t *testing.T) {
	eachCase(t, func(t *testing.T, p Problem, c peer.Case) {
		x, noise := p.standardised(), peer.Noise(1)
		net := newNetwork(x.Cols, 16, 0, 1)
		net.dropout, net.decay = 0, 0
		for _, tensor := range []parameter{net.weights, net.outWeights, net.biases, net.outBias} {
			for i := range tensor.values {
				tensor.values[i] = float32(noise.Next()) * 0x1p-15
			}
		}
		for range 5 {
			if _, err := net.epoch(t.Context(), x, p.Labels, finalFold(c.Train, 0).train); err != nil {
				t.Fatal(err)
			}
		}
		near(t, net.forward(x.SliceRows(c.Train, c.Queries), 0), c.Steps, 1e-3)
	})
}
