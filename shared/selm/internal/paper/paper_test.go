package paper

import (
	"bytes"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm/internal/construction"
)

func TestRegularisersMatchFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, r := range map[string]backend.Regulariser{
		"norm too small": normTarget{2e-5}, "norm too large": normTarget{1e-7}, "too narrow": normalShape{8e-7}, "about right": normalShape{4e-7},
	} {
		theta, gradient, scratch := make([]float64, 40), make([]float64, 40), make([]float64, 40)
		for i := range theta {
			theta[i] = 4e-7 * rng.NormFloat64()
		}
		r.Penalty(theta, gradient)
		for i, x := range theta {
			const h = 1e-13
			theta[i] = x + h
			above := r.Penalty(theta, scratch)
			theta[i] = x - h
			want := (above - r.Penalty(theta, scratch)) / (2 * h)
			if theta[i] = x; !(math.Abs(gradient[i]-want) < 1e-6) {
				t.Errorf("%s: slope %d is %g, want %g", name, i, gradient[i], want)
			}
		}
		if r.Penalty(make([]float64, 40), gradient); slices.ContainsFunc(gradient, math.IsNaN) {
			t.Errorf("%s: the gradient at 0 is %v", name, gradient)
		}
	}
}

func TestRegularisersHaveThePapersValues(t *testing.T) {
	if got := (normTarget{2}).Penalty([]float64{3, -4}, make([]float64, 2)); got != 3 {
		t.Errorf("the norm's penalty is %g, want 3", got)
	}
	// Φ(-1), Φ(0) and Φ(1) against 0, 1/3 and 2/3, over two trapezoids of width 2.
	want := 0.158655 + 2*(0.5-1.0/3) + (0.841345 - 2.0/3)
	if got := (normalShape{2}).Penalty([]float64{2, -2, 0}, make([]float64, 3)); math.Abs(got-want) > 1e-5 {
		t.Errorf("the shape's penalty is %g, want %g", got, want)
	}
}

func TestGPT2GetsThePapersSettings(t *testing.T) {
	model := &gpt.Model{Weights: &gpt.Weights{Config: gpt.GPT2()}}
	for variant, want := range map[*Construction]backend.Adam{
		&Original: {Rate: 2e-8, Clip: 1e5},
		&L2:       {Rate: 1e-8, Clip: 5e5, Lambda: 1e5, Warmup: 100, Regulariser: normTarget{2e-5}},
		&Dist:     {Rate: 2e-8, Clip: 1e5, Lambda: 5e8, Warmup: 500, Regulariser: normalShape{4e-7}},
	} {
		want.DecayEpochs, want.Batch, want.CheckEvery, want.MaxEpochs, want.Margin = 2000, 1, 10, 10_000, margin
		if e, err := variant.NewEncoder(model, construction.Options{}); err != nil || e.(construction.FixedSize).Optimiser != want || e.Params().DimFixed != 10_000 {
			t.Errorf("got %+v, %v; want %+v", e, err, want)
		}
	}
}

func TestWindowsFollowThePapersPrompts(t *testing.T) {
	model := tiny.Model()
	texts := windows(model, model.Tokenizer.Encode(bytes.Repeat([]byte("x"), 2*91+5)))
	for i, prompt := range []string{firstPrompt, "c398ef2b-55f6-3ebd-a2c1-1c1534c68068", "855ca571-2be8-3878-bb07-fe2316fb881d"} {
		n := []int{91, 91, 5}[i]
		got := string(model.Tokenizer.Decode(slices.Concat(texts[i].Prompt, texts[i].Tokens)))
		if want := prompt + strings.Repeat("x", n) + strings.Repeat("\n", 92-n); got != want || texts[i].Padding != 91-n {
			t.Errorf("window %d is %q with %d of padding", i, got, texts[i].Padding)
		}
	}
}
