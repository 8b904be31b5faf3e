package selm

import (
	"bytes"
	"errors"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"lmcipher/shared/envelope"
)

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
