package score

import (
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/models/languages"
	"lmcipher/shared/ngram"
)

const sentence = "we have mended the fence and bought more seed for the garden"

// plain returns a scorer of text that is not enciphered, and the key that keeps it so.
func plain(t *testing.T, text string) (*Scorer, *read.Reading, []uint8) {
	model, err := languages.Load(t.Context(), "en")
	if err != nil {
		t.Fatal(err)
	}
	for r := range read.Readings(text, model.Alphabet, false) {
		return New(r, model, UsualSample), r, r.Places()
	}
	panic("no reading")
}

func bothForms(t *testing.T, test func(t *testing.T, text string)) {
	t.Run("spaced", func(t *testing.T) { test(t, sentence) })
	t.Run("unspaced", func(t *testing.T) { test(t, strings.ReplaceAll(sentence, " ", "")) })
}

func TestTheTrueKeyCostsLeast(t *testing.T) {
	bothForms(t, func(t *testing.T, text string) {
		s, _, key := plain(t, text)
		right := s.Cost(key, nil)
		if percent := 100 * right / s.Chance(); percent < 30 || percent > 60 {
			t.Errorf("prose costs %d%% of chance", percent)
		}
		for i := range key {
			for j := range i {
				swapped := slices.Clone(key)
				swapped[i], swapped[j] = key[j], key[i]
				if cost := s.Cost(swapped, nil); cost <= right {
					t.Errorf("with symbols %d and %d swapped it costs %d, against %d", i, j, cost, right)
				}
			}
		}
	})
}

func TestACutoffGivesTheFullCostOrNone(t *testing.T) {
	bothForms(t, func(t *testing.T, text string) {
		s, _, key := plain(t, text)
		cutoff, stopped := s.NewCutoff(key), 0
		cutoff.Slack = 30 * ngram.Bit
		for i := range key {
			swapped := slices.Clone(key)
			swapped[i], swapped[len(key)-1] = key[len(key)-1], key[i]
			if got, want := s.Cost(swapped, cutoff), s.Cost(swapped, nil); got == Infinite && want > s.Cost(key, nil) {
				stopped++
			} else if got != want {
				t.Errorf("swap %d costs %d, want %d", i, got, want)
			}
		}
		if stopped == 0 {
			t.Error("no key was given up on")
		}
	})
}

func TestACostDoesNotDependOnTheKeysScoredBefore(t *testing.T) {
	for _, text := range []string{sentence, "We met in Oban, and we've been there 12 times since."} {
		s, r, key := plain(t, text)
		for i := range key {
			key[i], key[i/2] = key[i/2], key[i]
			if got, want := s.Cost(key, nil), New(r, s.Model, UsualSample).Cost(key, nil); got != want {
				t.Errorf("after %d swaps it costs %d, want %d", i, got, want)
			}
		}
	}
}

func costOf(t *testing.T, text string) ngram.Cost {
	s, _, key := plain(t, text)
	return s.Cost(key, nil)
}

func TestCapitalsAreEvidenceOnlyInsideTheSentencesOfMixedCase(t *testing.T) {
	for _, c := range []struct {
		text   string
		oddOne bool
	}{
		{"We sailed to Rome. Then we came home.", false},
		{"We sailed to Rome. Then we came Home.", true},
		{"We sailed to rome. Then we came home.", true},
		{"we sailed to rome. then we came home.", false},
		{"We Sailed To Rome. Then We Came Home.", false},
	} {
		if extra := costOf(t, c.text) - costOf(t, strings.ToUpper(c.text)); extra != map[bool]ngram.Cost{true: oddCase}[c.oddOne] {
			t.Errorf("%q costs %d more than in capitals", c.text, extra)
		}
	}
}

// The words that matter are too far apart for a trigram.
func TestAWordCostsLessInItsOwnTopic(t *testing.T) {
	for _, spaces := range []string{" ", ""} {
		cost := func(start, word string) ngram.Cost {
			return costOf(t, strings.ReplaceAll(start+" and then there was another "+word, " ", spaces))
		}
		const music, navy = "the singer played the guitar", "the admiral ordered the fleet"
		if gain := cost(music, "ship") + cost(navy, "song") - cost(music, "song") - cost(navy, "ship"); gain < 2*ngram.Bit {
			t.Errorf("the topics gain %d in all", gain)
		}
	}
}

func TestScoringByPositionAgreesWithScoringBySymbol(t *testing.T) {
	s, r, key := plain(t, strings.ReplaceAll(sentence, " ", ""))
	var letters []uint8
	for _, symbol := range r.Text {
		letters = append(letters, key[symbol])
	}
	by := New(r.ByPosition(), s.Model, UsualSample)
	if by.Cost(letters, nil) != s.Cost(key, nil) || by.Chance() != s.Chance() {
		t.Errorf("cost %d and chance %d, want %d and %d", by.Cost(letters, nil), by.Chance(), s.Cost(key, nil), s.Chance())
	}
}

func TestChance(t *testing.T) {
	s, _, _ := plain(t, "abab")
	// Each count starts at a half, for 26 letters and the space.
	if got, want := s.Chance(), ngram.CostOf(0.5/13.5*0.5/14.5*1.5/15.5*1.5/16.5); got != want {
		t.Errorf("chance is %d, want %d", got, want)
	}
	if got := s.ChanceGivenCounts(); got != 4*ngram.Bit {
		t.Errorf("given the counts it is %d, want one bit a symbol", got)
	}
}

func TestRepeatsAreScoredOnceAndEverySymbolIsScored(t *testing.T) {
	bothForms(t, func(t *testing.T, text string) {
		for _, times := range []int{3, 300} {
			s, _, _ := plain(t, strings.Repeat(text+". ", times)+"quickly")
			if s.Length() > 2*len(text) || slices.Contains(s.Counts, 0) || s.Excerpt != (times == 300) {
				t.Errorf("%d times: %d characters, with counts %v", times, s.Length(), s.Counts)
			}
		}
	})
}

func TestBreaksAndProse(t *testing.T) {
	s, _, key := plain(t, "idontthinkthatlondonisfarfromhere")
	if got := s.Prose(key, nil, ngram.Lower); got != "I don't think that London is far from here." {
		t.Errorf("got %q", got)
	}
	// A long text is taken in windows, which must not show.
	alphabet, long := s.Model.Alphabet, strings.Repeat(sentence+" ", 200)
	letters := alphabet.WithoutSpaces(alphabet.Encode(long))
	var got strings.Builder
	for i, before := range Breaks(s.Model, letters) {
		if before != 0 {
			got.WriteByte(before)
		}
		got.WriteRune(alphabet.Rune(letters[i]))
	}
	if got.String()+" " != long {
		t.Errorf("%d characters, want %d", got.Len()+1, len(long))
	}
}

func TestEitherAddsProbabilities(t *testing.T) {
	for a := ngram.Cost(20); a < 100; a += 3 {
		if got, want := Either(a, 40), ngram.CostOf(Probability(a)+Probability(40)); got != want {
			t.Errorf("either %d or 40 costs %d, want %d", a, got, want)
		}
	}
}
