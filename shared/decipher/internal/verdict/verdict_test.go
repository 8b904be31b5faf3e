package verdict

import (
	"math"
	"testing"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/ngram"
)

func TestLevels(t *testing.T) {
	for _, c := range []struct {
		name              string
		text, key, chance ngram.Cost // in bits
		length            int
		homophonic        bool
		want              Level
		readsWell         bool
	}{
		{"a sentence under a random key", 180, 80, 400, 90, false, Solved, true},
		{"misspelt prose", 640, 88, 800, 180, false, Solved, false},
		{"just enough evidence", 100, 80, 200, 45, false, Solved, true},
		{"a bit too little", 101, 80, 200, 45, false, Uncertain, true},
		{"two words under a shift", 32, 8, 54, 11, false, Solved, true},
		{"the same under a random key", 32, 40, 54, 11, false, Uncertain, true},
		{"a flag under a shift", 210, 8, 200, 40, false, Uncertain, false},
		{"the same under a random key, which could be fitted to it", 210, 80, 200, 40, false, Unreadable, false},
		{"noise", 690, 88, 700, 150, false, Unreadable, false},
		{"one word says nothing either way", 60, 20, 30, 6, false, Uncertain, true},
		{"a long homophonic cipher", 900, 1000, 2200, 400, true, Solved, true},
		{"one with evidence that would do for a simple key", 220, 300, 560, 100, true, Uncertain, false},
		{"a short one, which always reads", 50, 120, 130, 30, true, Unreadable, false},
	} {
		m := New(c.text*ngram.Bit, c.key*ngram.Bit, c.chance*ngram.Bit, c.length, c.homophonic)
		if m.Level() != c.want || m.ReadsWell() != c.readsWell {
			t.Errorf("%s: level %d, reads well %t: %+v", c.name, m.Level(), m.ReadsWell(), m)
		}
	}
	if NoKey.Level() != Unreadable || NoKey.ReadsWell() {
		t.Error("no key at all is trusted")
	}
}

func TestACostlierPlaintextIsNeverTrustedMore(t *testing.T) {
	for _, length := range []int{5, 20, 60, 400} {
		for _, key := range []ngram.Cost{8, 25, 88} {
			last, chance := Solved, ngram.Cost(length)*36
			for text := chance / 10; text < 2*chance; text++ {
				level := New(text, key*ngram.Bit, chance, length, false).Level()
				if level > last {
					t.Fatalf("length %d, key %d bits: the level rises at a cost of %d", length, key, text)
				}
				last = level
			}
		}
	}
}

func TestProbabilities(t *testing.T) {
	// 13 bits at a temperature of 1.3 are a factor of 1,024.
	all := Rank([]*family.Candidate{
		{Letters: []uint8{0, 1, 2}, TextCost: 80},
		{Letters: []uint8{0, 1, 3}, TextCost: 40, KeyCost: 40},
		{Letters: []uint8{0, 4, 2}, TextCost: 80 + 13*ngram.Bit},
	})
	got := append(Marginals(all, all[0].Letters), all[0].Probability, all[2].Probability)
	for i, want := range []float64{2049, 2048, 1025, 1024, 1} {
		if !(math.Abs(got[i]-want/2049) < 1e-9) {
			t.Errorf("probability %d is %v, want %v/2049", i, got[i], want)
		}
	}
}
