package selm

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
)

func TestRegularisersMatchFiniteDifferences(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for name, r := range map[string]backend.Regulariser{
		"norm too small": NormTarget{2e-5}, "norm too large": NormTarget{1e-7}, "too narrow": NormalShape{8e-7}, "about right": NormalShape{4e-7},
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
	if got := (NormTarget{2}).Penalty([]float64{3, -4}, make([]float64, 2)); got != 3 {
		t.Errorf("the norm's penalty is %g, want 3", got)
	}
	// Φ(-1), Φ(0) and Φ(1) against 0, 1/3 and 2/3, over two trapezoids of width 2.
	want := 0.158655 + 2*(0.5-1.0/3) + (0.841345 - 2.0/3)
	if got := (NormalShape{2}).Penalty([]float64{2, -2, 0}, make([]float64, 3)); math.Abs(got-want) > 1e-5 {
		t.Errorf("the shape's penalty is %g, want %g", got, want)
	}
}

func TestGPT2GetsThePapersSettings(t *testing.T) {
	model := &gpt.Model{Weights: &gpt.Weights{Config: gpt.GPT2()}}
	for variant, want := range map[envelope.Variant]backend.Adam{
		envelope.Original: {Rate: 2e-8, Clip: 1e5},
		envelope.L2:       {Rate: 1e-8, Clip: 5e5, Lambda: 1e5, Warmup: 100, Regulariser: NormTarget{2e-5}},
		envelope.Dist:     {Rate: 2e-8, Clip: 1e5, Lambda: 5e8, Warmup: 500, Regulariser: NormalShape{4e-7}},
	} {
		want.DecayEpochs, want.Batch, want.CheckEvery, want.MaxEpochs, want.Margin = 2000, 1, 10, 10_000, paperMargin
		if m, err := (Options{Variant: variant}).paperMethod(model); err != nil || m.optimiser != want || m.DimFixed != 10_000 {
			t.Errorf("%v: got %+v, %v", variant, m, err)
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

func TestPaperVariantsRoundTripAndReachTheirTargets(t *testing.T) {
	b, s := onTiny(), math.Sqrt(124_439_808.0/445_952)
	for _, c := range []struct {
		variant envelope.Variant
		text    string
		norm    float64
	}{
		{envelope.Original, "", 0},
		{envelope.Original, "\x00\xff\x80\r\n\x01", 0},
		{envelope.Original, sentence + sentence, 0},
		{envelope.L2, sentence[:20], 2e-5 * s},
		{envelope.Dist, sentence[:20], 100 * 4e-7 * s},
	} {
		var last Step
		ciphertext := encrypt(t, b, testKey, []byte(c.text), Options{
			Variant: c.variant, Salt: rand.NewChaCha8([32]byte{}), Trace: func(s Step) { last = s },
		})
		if got, err := decrypt(t, b, testKey, ciphertext); string(got) != c.text || err != nil {
			t.Errorf("%v: %q came back as %q, %v", c.variant, c.text, got, err)
		}
		// What an eavesdropper reads is the θ of the last check.
		theta, err := Intercept(bytes.NewReader(ciphertext))
		var square float64
		for _, x := range theta {
			square += float64(x) * float64(x)
		}
		if norm := math.Sqrt(square); err != nil || math.Abs(norm-last.Norm) > 1e-5*norm || c.norm > 0 && math.Abs(norm/c.norm-1) > 0.03 {
			t.Errorf("%v: the stored norm is %g, the checked one %g and the target %g (%v)", c.variant, norm, last.Norm, c.norm, err)
		}
	}
}

func TestPaperVariantsRefuse(t *testing.T) {
	var out bytes.Buffer
	o := Options{Variant: envelope.Original, Set: map[string]float64{"max-steps": 2}}
	if _, err := Encrypt(t.Context(), &out, strings.NewReader(sentence), testKey, onTiny(), o); !errors.Is(err, ErrNoFit) || out.Len() > 0 {
		t.Errorf("with two steps: wrote %d bytes, %v", out.Len(), err)
	}
	o.Set = map[string]float64{"rate": 1e30}
	if _, err := Encrypt(t.Context(), &out, strings.NewReader(sentence), testKey, onTiny(), o); !errors.Is(err, ErrNoFit) {
		t.Errorf("with a rate that diverges: %v", err)
	}
	if _, err := Encrypt(t.Context(), io.Discard, rand.NewChaCha8([32]byte{}), testKey, onTiny(), o); err == nil || !strings.Contains(err.Error(), "at most 16383 bytes") {
		t.Errorf("with endless input: %v", err)
	}
}

func TestEverySettingTakesEffect(t *testing.T) {
	for _, s := range Settings() {
		for _, variant := range s.Variants {
			usual, _ := Options{Variant: variant}.method(tiny.Model())
			value := min(s.most, 125)
			if s.Name == "max-steps" {
				value = 999
			}
			if changed, err := (Options{Variant: variant, Set: map[string]float64{s.Name: value}}).method(tiny.Model()); err != nil || changed == usual {
				t.Errorf("%v: %s=%g changes nothing (%v)", variant, s.Name, value, err)
			}
		}
	}
}
