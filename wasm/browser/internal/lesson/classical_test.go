package lesson

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

func TestCaesar(t *testing.T) {
	const plain, cipher = "Zebra café, 9!", "Cheud fdié, 9!"
	for _, shift := range []int{3, 29, -23} {
		if got := Caesar(plain, shift); got != cipher {
			t.Errorf("shift %d gives %q", shift, got)
		}
	}
	if readings, _ := Unshifted(cipher); len(readings) != 26 || slices.Index(readings, plain) != 3 {
		t.Errorf("the readings are %q", readings)
	}
	if _, err := Unshifted(strings.Repeat("a", 1001)); err == nil {
		t.Error("1,001 bytes are accepted")
	}
}

func TestReveal(t *testing.T) {
	// "ingot" is "chain" moved by 6, and only "skull" repeats a letter.
	before := []Candidate{{"chain", 0.4}, {"pearl", 0.3}, {"skull", 0.2}, {"ingot", 0.1}}
	for _, c := range []struct {
		cipher string
		sent   int
		after  []float64
	}{
		{"caesar", 0, []float64{0.8, 0, 0, 0.2}},
		{"caesar", 3, []float64{0.8, 0, 0, 0.2}},
		{"caesar", 1, []float64{0, 1, 0, 0}},
		{"substitution", 1, []float64{0.5, 0.375, 0, 0.125}},
		{"substitution", 2, []float64{0, 0, 1, 0}},
		{"pad", 2, []float64{0.4, 0.3, 0.2, 0.1}},
	} {
		ciphertexts := map[string]bool{}
		for key := range uint64(26) {
			odds, err := Reveal(c.cipher, before, c.sent, key)
			if err != nil {
				t.Fatal(err)
			}
			ciphertexts[odds.Ciphertext] = true
			for i, after := range odds.After {
				if !(math.Abs(after.Chance-c.after[i]) < 1e-12) {
					t.Fatalf("%s of %s, key %d: %v, want %v", c.cipher, before[c.sent].Word, key, odds.After, c.after)
				}
			}
		}
		if len(ciphertexts) != 26 {
			t.Errorf("%s: 26 keys give %d ciphertexts", c.cipher, len(ciphertexts))
		}
	}
	for _, bad := range []Candidate{{"", 1}, {"a B", 1}, {"word", 0}, {strings.Repeat("a", 65), 1}} {
		if _, err := Reveal("pad", []Candidate{bad}, 0, 0); err == nil {
			t.Errorf("%v is accepted", bad)
		}
	}
}

func TestGuessing(t *testing.T) {
	luck, err := Guessing(seeded(), 200, 1000)
	if err != nil {
		t.Fatal(err)
	}
	// The chance is the sum of 200 choose k, from k = 108 up, over 2²⁰⁰.
	if math.Abs(luck.AtLeast[108]-0.14441024858738305) > 1e-12 || luck.Winning != 113 || math.Abs(luck.AtLeast[0]-1) > 1e-12 {
		t.Errorf("108 or more has chance %v, and %d wins", luck.AtLeast[108], luck.Winning)
	}
	winners := len(slices.DeleteFunc(luck.Scores, func(score int) bool { return score < luck.Winning }))
	if winners < 20 || winners > 60 {
		t.Errorf("%d of 1,000 coins win, and 38 are expected", winners)
	}
	for rounds, winning := range map[int]int{4: 5, 5: 5} {
		if luck, _ := Guessing(seeded(), rounds, 0); luck.Winning != winning {
			t.Errorf("%d of %d wins, want %d", luck.Winning, rounds, winning)
		}
	}
	if _, err := Guessing(seeded(), 1001, 0); err == nil {
		t.Error("1,001 rounds are accepted")
	}
}
