package game

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// normal returns n ciphertexts of d Gaussian coordinates.
func normal(seed uint64, n, d int, sd float64) [][]float32 {
	rng := rand.New(rand.NewPCG(seed, 99))
	rows := make([][]float32, n)
	for i := range rows {
		for range d {
			rows[i] = append(rows[i], float32(sd*rng.NormFloat64()))
		}
	}
	return rows
}

// signs returns ciphertexts of ±1, in which a share of about Φ(bias) is positive.
func signs(seed uint64, n, d int, bias float64) [][]float32 {
	rows := normal(seed, n, d, 1)
	for _, row := range rows {
		for j, v := range row {
			row[j] = float32(math.Copysign(1, float64(v)+bias))
		}
	}
	return rows
}

func play(t *testing.T, a, b [][]float32) []Outcome {
	t.Helper()
	outcomes, err := Play(t.Context(), a, b, 1)
	if err != nil || len(outcomes) != 10 {
		t.Fatalf("%d outcomes, error %v", len(outcomes), err)
	}
	return outcomes
}

func TestALeakInTheNormIsFound(t *testing.T) {
	for _, o := range play(t, normal(1, 50, 200, 1e-7), normal(2, 50, 200, 1.5e-7)) {
		if o.Input == inputFeatures && (o.Right != 20 || o.Total != 20 || o.P != 0x1p-20) {
			t.Errorf("%+v, want all 20 right", o)
		}
		if o.Attack == (Attack{inputTheta, "lda"}) && o.P < 0.05 {
			t.Errorf("%+v, but no plane separates two concentric spheres", o)
		}
	}
}

func TestALeakThatNoFeatureShowsIsFound(t *testing.T) {
	a, b := signs(1, 50, 30, 1), signs(2, 50, 30, 1)
	for i := range a {
		for j := range 15 {
			a[i][j], b[i][15+j] = -a[i][j], -b[i][15+j]
		}
	}
	for _, o := range play(t, a, b) {
		if (o.P < 0.005) != (o.Input == inputTheta) {
			t.Errorf("%+v, want wins on θ alone", o)
		}
	}
}

// Most classifiers learn random signs by heart, so this fails if a test row is also trained on.
func TestRandomSignsGiveNothingAway(t *testing.T) {
	var p []float64
	for _, o := range play(t, signs(1, 50, 300, 0), signs(2, 50, 300, 0)) {
		p = append(p, o.P)
	}
	if least := slices.Min(Holm(p)); least < 0.05 {
		t.Errorf("an attack won, with p = %g among %v", least, p)
	}
}

func TestMoreCiphertextsOfOneMessageWinNothing(t *testing.T) {
	same := [][]float32{{1, -1, 1}}
	for _, o := range play(t, slices.Repeat(same, MinCiphertexts), slices.Repeat(same, 200)) {
		if o.Right != 3 || o.Total != 6 {
			t.Errorf("%+v, want 3 of 6", o)
		}
	}
}

func TestOneAttackAloneGivesTheSameOutcome(t *testing.T) {
	a, b := normal(1, 30, 40, 1), normal(2, 30, 40, 1.1)
	for _, want := range play(t, a, b) {
		if got, err := want.play(t.Context(), a, b, 1); got != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if !reflect.DeepEqual(a, normal(1, 30, 40, 1)) {
		t.Error("the ciphertexts were changed")
	}
}

func TestTrainingAndTestSetsAreDisjointAndSeeded(t *testing.T) {
	numbered := func(first, n int) (rows [][]float32) {
		for i := range n {
			rows = append(rows, []float32{float32(first + i)})
		}
		return rows
	}
	testedOfA := func(b [][]float32, seed uint64) (tested []float32) {
		p, answers := newProblem(numbered(0, 500), b, seed)
		if len(p.Train) != 800 || len(p.Queries) != 200 {
			t.Fatalf("%d rows to train and %d to test", len(p.Train), len(p.Queries))
		}
		labels, seen := slices.Concat(p.Labels, answers), map[float32]bool{}
		for i, row := range slices.Concat(p.Train, p.Queries) {
			if seen[row[0]] || labels[i] != (row[0] >= 500) {
				t.Fatalf("row %v is repeated or mislabelled", row)
			}
			seen[row[0]] = true
			if i >= 800 && !labels[i] {
				tested = append(tested, row[0])
			}
		}
		return tested
	}
	tested := testedOfA(numbered(500, 500), 1)
	if len(tested) != 100 || !slices.Equal(tested, testedOfA(numbered(2000, 700), 1)) {
		t.Error("the split of a is uneven, or depends on b")
	}
	if slices.Equal(tested, testedOfA(numbered(500, 500), 2)) {
		t.Error("the split ignores the seed")
	}
}

func TestBadCiphertextsAreRefused(t *testing.T) {
	good := normal(1, 20, 4, 1)
	with := func(row ...float32) [][]float32 { return append(slices.Clone(good), row) }
	for want, a := range map[string][][]float32{
		"has 0 ciphertexts": nil,
		"at least 15":       good[:MinCiphertexts-1],
		"is empty":          make([][]float32, 20),
		"differ in length":  with(1, 2, 3),
		"holds NaN":         with(1, 2, 3, float32(math.NaN())),
		"holds -Inf":        with(1, 2, 3, float32(math.Inf(-1))),
	} {
		_, playErr := Play(t.Context(), a, good, 1)
		_, informationErr := MutualInformation(a, good, 1)
		for _, err := range []error{playErr, informationErr} {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	}
}

func TestPlayPassesOnCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Play(ctx, normal(1, 20, 4, 1), normal(2, 20, 4, 1), 1); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}
