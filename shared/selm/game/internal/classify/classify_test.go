package classify

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"lmcipher/shared/kernel"
)

func eachClassifier(t *testing.T, test func(*testing.T, Classifier)) {
	for name, c := range map[string]Classifier{"knn": KNN, "lda": LDA, "svm": SVM, "boost": Boost, "network": Network(64)} {
		t.Run(name, func(t *testing.T) { test(t, c) })
	}
}

func TestThreadsChangeNothing(t *testing.T) {
	eachClassifier(t, func(t *testing.T, c Classifier) {
		p := problem("wide", 60, 20)
		want := run(t, c, p)
		p.Threads = 3
		if !slices.Equal(run(t, c, p), want) {
			t.Error("three threads give other scores than one")
		}
	})
}

func TestNothingIsFittedToTheQueries(t *testing.T) {
	eachClassifier(t, func(t *testing.T, c Classifier) {
		p := problem("blur", 40, 30)
		want := run(t, c, p)[:10]
		p.Queries = p.Queries[:10]
		near(t, run(t, c, p), want, 1e-6)
	})
}

// At this scale the square of a value is zero in float32.
func TestScaleChangesNothing(t *testing.T) {
	eachClassifier(t, func(t *testing.T, c Classifier) {
		p := problem("wide", 20, 20)
		want := run(t, c, p)
		for _, row := range p.rows() {
			kernel.Affine(row, row, 0x1p-70, 0)
		}
		near(t, run(t, c, p), want, 1e-6)
	})
}

func TestConstantRowsGetOneFiniteScore(t *testing.T) {
	eachClassifier(t, func(t *testing.T, c Classifier) {
		p := problem("rings", 11, 3)
		for _, row := range p.rows() {
			copy(row, []float32{0.1, 1e-7, 0, -1, 100, 3})
		}
		if scores := run(t, c, p); slices.Min(scores) != slices.Max(scores) || !(math.Abs(scores[0]) <= 1.001) {
			t.Errorf("got %v", scores)
		}
	})
}

// A countdownContext is a context that is cancelled once it has been asked a number of times.
type countdownContext struct {
	context.Context
	left atomic.Int64
}

func (f *countdownContext) Err() error {
	if f.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingMidwayGivesNoScores(t *testing.T) {
	eachClassifier(t, func(t *testing.T, c Classifier) {
		p, ctx := problem("wide", 20, 5), &countdownContext{Context: t.Context()}
		ctx.left.Store(math.MaxInt64)
		if _, err := c(ctx, p); err != nil {
			t.Fatal(err)
		}
		asked := math.MaxInt64 - ctx.left.Load()
		for _, left := range []int64{0, 1, asked / 2, asked - 1} {
			ctx.left.Store(left)
			if scores, err := c(ctx, p); scores != nil || !errors.Is(err, context.Canceled) {
				t.Errorf("cancelled at check %d of %d: got %v, %v", left, asked, scores, err)
			}
		}
	})
}

func TestBadProblemsAreRefused(t *testing.T) {
	eachClassifier(t, func(t *testing.T, c Classifier) {
		for want, spoil := range map[string]func(*Problem){
			"19 labels":        func(p *Problem) { p.Labels = p.Labels[1:] },
			"at least 5":       func(p *Problem) { clear(p.Labels[6:]) },
			"no rows":          func(p *Problem) { p.Queries = nil },
			"empty":            func(p *Problem) { clear(p.Train) },
			"differ in length": func(p *Problem) { p.Queries[1] = p.Queries[1][1:] },
			"NaN":              func(p *Problem) { p.Train[3][2] = float32(math.NaN()) },
			"limit": func(p *Problem) {
				p.Train, p.Labels = slices.Repeat(p.Train, 4000), slices.Repeat(p.Labels, 4000)
			},
		} {
			p := problem("rings", 20, 5)
			spoil(&p)
			if _, err := c(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %q", err, want)
			}
		}
	})
}

// The first column would separate the classes, if a split could fall between equal values.
func TestTreesKeepEqualValuesTogether(t *testing.T) {
	x := kernel.View([]float32{1, -3, 1, -1, 1, -2, 1, 2, 1, 0.4, 1, 0.6}, 6, 2)
	leaves := newTreeBuilder(t.Context(), x, 4, 1).fit([]float64{0, 0, 0, 1})
	if want := []uint8{0, 0, 0, 4, 0, 4}; !slices.Equal(leaves, want) {
		t.Errorf("got leaves %v, want %v", leaves, want)
	}
}

// Scikit-learn has no dropout, so finite differences check the gradient through it.
func TestGradientUnderDropout(t *testing.T) {
	p := problem("blur", batchSize, 1)
	x := p.standardised()
	// Each call starts from the same seed, and so drops the same units.
	step := func(i int, nudge float32) (*network, float64) {
		net := newNetwork(x.Cols, 8, 1, 1)
		net.weights.values[i] += nudge
		loss, err := net.epoch(t.Context(), x, p.Labels, finalFold(batchSize, 0).train)
		if err != nil {
			t.Fatal(err)
		}
		return net, loss
	}
	net, _ := step(0, 0)
	var got, want []float64
	for i := range 24 {
		const nudge = 2e-4
		_, above := step(i, nudge)
		_, below := step(i, -nudge)
		got, want = append(got, float64(net.weights.mean[i])/(1-adamBeta1)), append(want, (above-below)/(2*nudge))
	}
	near(t, got, want, 5e-3)
}

func TestDecayIsApartFromTheGradient(t *testing.T) {
	p := newParameter([]float32{2, 2})
	newAdamStep(1, networkDecay).apply(p, 0, []float32{0, 5})
	const decayed = 2 * (1 - 3e-4*0.1)
	near(t, []float64{float64(p.values[0]), float64(p.values[1])}, []float64{decayed, decayed - 3e-4}, 1e-6)
}
