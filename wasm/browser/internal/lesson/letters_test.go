package lesson

import (
	"math"
	"strings"
	"testing"

	"lmcipher/shared/ngram"
)

func TestLetters(t *testing.T) {
	m, err := ngram.Train(t.Context(), []ngram.Text{{Text: strings.Repeat("the quick brown fox jumps over the lazy dog. ", 500)}}, ngram.Options{Name: "fox", Order: 5})
	if err != nil {
		t.Fatal(err)
	}
	samples := Samples(seeded(), m)
	if len(samples) != 5 || strings.Contains(samples[0], "brown") || !strings.Contains(samples[4], "quick brown fox") {
		t.Errorf("the samples are %q", samples)
	}

	fox, err := Surprise(m, "The Fox!")
	if err != nil {
		t.Fatal(err)
	}
	scrambled, _ := Surprise(m, "het oxf")
	if fox.Letters != "the fox " || math.Abs(fox.Bits[0]-scrambled.Bits[0]) > 1e-9 || fox.Bits[1] >= scrambled.Bits[1] {
		t.Errorf("%q costs %v, and %q costs %v", fox.Letters, fox.Bits, scrambled.Letters, scrambled.Bits)
	}
	for i, each := range fox.Each {
		sum := 0.0
		for _, bits := range each {
			sum += bits
		}
		if !(math.Abs(sum-fox.Bits[i]) < 1e-6) {
			t.Errorf("at order %d the letters sum to %v, and the text costs %v", i+1, sum, fox.Bits[i])
		}
	}
	for text, want := range map[string]string{"The Fox": "", "it's 22, sen\u0303or": "'2,ñ"} {
		if score, err := Surprise(m, text); err != nil || score.Unknown != want {
			t.Errorf("%q has the unknown characters %q, want %q (%v)", text, score.Unknown, want, err)
		}
	}
	for _, bad := range []string{"", "12 + 34", strings.Repeat("a", maxScored+1)} {
		if _, err := Surprise(m, bad); err == nil {
			t.Errorf("%.20q is scored", bad)
		}
	}
}
