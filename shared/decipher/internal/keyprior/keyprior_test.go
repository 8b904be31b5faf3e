package keyprior

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"lmcipher/shared/models/languages"
	"lmcipher/shared/ngram"
)

func TestKeywordAlphabets(t *testing.T) {
	a, _ := ngram.NewAlphabet(ngram.Latin)
	// What A to Z stand for, worked out on paper from the keyed alphabet BALONCDEFGHIJKMPQRSTUVWXYZ.
	for kind, want := range map[Kind]string{
		K1: "yzbaloncdefghijkmpqrstuvwx",
		K2: "dchijklmnopeqgfrstuvwxyzab",
		K3: "zyoncdefghibjlakmpqrstuvwx",
	} {
		if got := a.Decode(NewKeyword(26, kind, a.Encode("balloon"), 2).Plain); got != want {
			t.Errorf("%s is %s, want %s", kind, got, want)
		}
	}
}

// If this sum were more than 1, keys that only look keyed would win unfairly.
func TestTailsAreAProbability(t *testing.T) {
	model, err := ngram.Train(t.Context(), []ngram.Text{{Text: "a bad cafe faded a bag"}}, ngram.Options{Order: 1, Letters: "abcdefg"})
	if err != nil {
		t.Fatal(err)
	}
	var want float64
	for n := 1; n < 7; n++ {
		want += 2 * keywordLength(n) // for K1 and K2
	}
	for _, places := range [][]uint8{{0, 1, 2, 3, 4, 5, 6}, {5, 0, 3, 2}, {4}} {
		r := keyAlphabets(model, places)[0]
		var sum float64
		var extend func(key []uint8)
		extend = func(key []uint8) {
			if len(key) == len(places) {
				r.tails(key, func(t tail) { sum += t.probability })
				return
			}
			for letter := range uint8(7) {
				if !slices.Contains(key, letter) {
					extend(append(key, letter))
				}
			}
		}
		if extend(nil); !(math.Abs(sum-want) < 1e-9) {
			t.Errorf("the keys of %d symbols have probability %f in all, want %f", len(places), sum, want)
		}
	}
}

func TestNearKeywordsCorrectRareLetters(t *testing.T) {
	model, _ := languages.Load(t.Context(), "en")
	places := model.Alphabet.Encode("abcdefghijklmnopqrst")
	for _, kind := range keywordKinds {
		k := NewKeyword(26, kind, model.Alphabet.Encode("pelican"), 7)
		right, counts := k.Plain[:len(places)], slices.Repeat([]int{5}, len(places))
		wrong := slices.Clone(right)
		wrong[18], wrong[19], counts[18], counts[19] = wrong[19], wrong[18], 1, 1
		pr := New(model, len(places), places, "", func() *ngram.Model { return model })
		if !slices.ContainsFunc(pr.NearKeywords(wrong, counts, false), func(key []uint8) bool { return slices.Equal(key, right) }) {
			t.Errorf("%s: the keyword's key was not proposed", kind)
		}
		if got, ok := pr.Explain(right); !ok || got.Keyword != "pelican" || got.Shift != 7 || !slices.Equal(got.Plain, k.Plain) {
			t.Errorf("%s is explained as %+v", kind, got)
		}
		if pr.Cost(right)+15*ngram.Bit > pr.Cost(wrong) {
			t.Errorf("%s: the keyed key costs %d, and its neighbour %d", kind, pr.Cost(right), pr.Cost(wrong))
		}
	}
}

func TestProbesFindAKeysOwnShift(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		n := filterPairs + rng.IntN(ngram.MaxLetters+1-filterPairs)
		keyword := make([]uint8, 1+rng.IntN(longestWord))
		for i := range keyword {
			keyword[i] = uint8(rng.IntN(n))
		}
		for f, kind := range keywordKinds {
			shift := rng.IntN(n)
			key := NewKeyword(n, kind, keyword, shift)
			var pairs [filterPairs]pair
			for i, cipher := range rng.Perm(n)[:filterPairs] {
				pairs[i] = pair{plain: key.Plain[cipher], cipher: uint8(cipher)}
			}
			k1, k2, k3 := newPairFilter(n, pairs).shifts(keyword)
			if got := [...]uint32{k1, k2, k3}[f]; got != uint32(shift)*halfOnes {
				t.Fatalf("%s of %v in %d letters, at shift %d: got %#x", kind, keyword, n, shift, got)
			}
		}
	}
}
