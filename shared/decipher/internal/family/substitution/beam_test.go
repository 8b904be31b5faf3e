package substitution

import (
	"reflect"
	"slices"
	"testing"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/en"
	"lmcipher/shared/ngram"
)

// scorer loads the model anew, so that all of it is still packed.
func scorer(t *testing.T, text string) (*score.Scorer, read.Allowed) {
	model, err := ngram.LoadTrusted(en.File)
	if err != nil {
		t.Fatal(err)
	}
	for r := range read.Readings(text, model.Alphabet, false) {
		allowed, err := r.Allow(read.Rules{})
		if err != nil {
			t.Fatal(err)
		}
		return score.New(r, model, score.UsualSample), allowed
	}
	panic("no reading")
}

type onThreads struct {
	guide
	n kernel.Threads
}

func (g onThreads) threads() kernel.Threads { return g.n }

func TestConcurrentBeamsFindTheSameKeys(t *testing.T) {
	var want []any
	for _, threads := range []kernel.Threads{1, 2, 7} {
		s, allowed := scorer(t, "wehavemendedthefenceandboughtmoreseed")
		g := onThreads{newLetterGuide(s, s.Runs, s.Model.Letters(false)), threads}
		keys, costs := beam(s, g, allowed, beamLimits{500, margin}, func() bool { return false })
		if got := []any{keys, costs}; want == nil {
			want = got
		} else if len(keys) < 100 || !reflect.DeepEqual(got, want) {
			t.Errorf("%d threads found %d keys, or other keys than one did", threads, len(keys))
		}
	}
}

func TestAGainIsWhatKnowingTheSymbolAdds(t *testing.T) {
	for _, text := range []string{"assessesthelittlebookkeepersbananas", "Aah, the bookkeeper assesses a little banana."} {
		s, _ := scorer(t, text)
		order := letterOrder(s, s.Runs)
		var known uint64
		for i, next := range order {
			before, gains := informationGains(s, s.Runs, known)
			for _, symbol := range order[i:] {
				if after, _ := informationGains(s, s.Runs, known|1<<symbol); after <= before || gains[symbol] != after-before {
					t.Errorf("%q: after %v, symbol %d adds %d, not %d", text, order[:i], symbol, after-before, gains[symbol])
				}
			}
			known |= 1 << next
		}
		if len(slices.Compact(slices.Sorted(slices.Values(order)))) != s.Free {
			t.Errorf("%q: %v does not have each of %d symbols", text, order, s.Free)
		}
	}
}
