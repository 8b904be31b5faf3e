package backend_test

import (
	"math"
	"slices"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

func start(a backend.Adam, texts int) backend.Search {
	a.Margin, a.Batch, a.DecayEpochs = 1, max(a.Batch, 1), max(a.DecayEpochs, 1)
	return a.Start(backend.Task{Space: subspace.Space{Dim: 2}, Texts: make([]backend.Text, texts)})
}

func feed(s backend.Search, margin float32, gradient ...float32) backend.Status {
	return s.Advance(&backend.Evaluation{Margins: []float32{9, margin}, Gradient: gradient})
}

func wantTheta(t *testing.T, s backend.Search, want ...float64) {
	t.Helper()
	theta, _ := s.Next()
	for i, x := range theta {
		if !(math.Abs(float64(x)-want[i]) < 1e-4) {
			t.Errorf("θ = %v, want %v", theta, want)
		}
	}
}

func TestAdamsRateFallsToHalf(t *testing.T) {
	s := start(backend.Adam{Rate: 1, DecayEpochs: 2, Clip: 1e9, CheckEvery: 1, MaxEpochs: 9}, 1)
	for range 4 {
		feed(s, 0, 300, -400) // under a steady gradient each step is the rate
	}
	wantTheta(t, s, -(1 + 0.75 + 0.5 + 0.5), 1+0.75+0.5+0.5)
}

func TestAdamClipsAndPutsEpsilonBeforeTheBiasCorrection(t *testing.T) {
	s := start(backend.Adam{Rate: 1, Clip: 5e-5, CheckEvery: 1, MaxEpochs: 9}, 1)
	feed(s, 0, 3, 4)
	step := func(g float64) float64 { return -math.Sqrt(0.001) * g / (math.Sqrt(0.001)*g + 1e-6) }
	wantTheta(t, s, step(3e-5), step(4e-5))
}

type constantPull struct{}

func (constantPull) Penalty(_, gradient []float64) float64 {
	gradient[0], gradient[1] = 1, 0
	return 1
}

func TestAdamWarmsUpAndAcceptsOnlyWhatItChecked(t *testing.T) {
	s := start(backend.Adam{Rate: 1, Clip: 1e9, Regulariser: constantPull{}, Lambda: 8, Warmup: 4, CheckEvery: 3, MaxEpochs: 99}, 1)
	var penalties []float64
	for {
		before, _ := s.Next()
		before = slices.Clone(before)
		e := backend.Evaluation{Margins: []float32{2}, Gradient: []float32{0, 1}}
		if status := s.Advance(&e); status != backend.Continue {
			if theta, _ := s.Next(); status != backend.Accept || s.Steps() != 6 || !slices.Equal(theta, before) {
				t.Errorf("ended with status %d and %v after %d steps, want %v after 6", status, theta, s.Steps(), before)
			}
			break
		}
		penalties = append(penalties, e.Penalty)
	}
	if want := []float64{0, 2, 4, 6, 8, 8}; !slices.Equal(penalties, want) {
		t.Errorf("penalties %v, want %v", penalties, want)
	}
}

func TestAdamNeedsEveryTextAtOneTheta(t *testing.T) {
	for _, good := range []int{2, 3} {
		s := start(backend.Adam{Rate: 1, Clip: 1e9, Batch: 2, CheckEvery: 1, MaxEpochs: 5}, 3)
		status := backend.Continue
		for status == backend.Continue {
			var margin float32
			if _, text := s.Next(); s.Steps() >= 2 && text < good {
				margin = 2
			}
			status = feed(s, margin, 1, 1)
		}
		if (status == backend.Accept) != (good == 3) || s.Steps() != map[int]int{2: 5, 3: 2}[good] {
			t.Errorf("with %d texts of 3 right: status %d after %d steps", good, status, s.Steps())
		}
	}
}
