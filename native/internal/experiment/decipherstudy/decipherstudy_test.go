package decipherstudy

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"lmcipher/native/internal/experiment/experimenttest"
	"lmcipher/shared/models/languages"
)

func english(t *testing.T, trials int, lengths ...int) Ciphers {
	model, err := languages.Load(t.Context(), "en")
	if err != nil {
		t.Fatal(err)
	}
	return Ciphers{Model: model, Lengths: lengths, Trials: trials}
}

func decode[T any](t *testing.T, text string) (value T) {
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

func TestPassagesAreDifferentRunsOfWholeWords(t *testing.T) {
	c := english(t, 3)
	c.Text = "It's a dog,\r\nnot ÉLAN or a cat."
	s, err := c.source(3, true)
	if err != nil {
		t.Fatal(err)
	}
	passages, err := s.passages(experimenttest.Quietly("", nil), 8)
	var got []string
	for _, p := range passages {
		got = append(got, c.Model.Alphabet.Decode(p))
	}
	if slices.Sort(got); err != nil || !slices.Equal(slices.Compact(got), []string{"not elan", "or a cat"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestErrorsAreBlamedOnTheSearchOrTheModel(t *testing.T) {
	s := scoreOf([]attempt{
		{Letters: 10, Bits: 30, TrueBits: 30, Optimal: true},
		{Letters: 10, Wrong: 2, Bits: 30, TrueBits: 31, Optimal: true},
		{Letters: 10, Wrong: 2, Bits: 30, TrueBits: 30, Optimal: true},
		{Letters: 5, Wrong: 2, Bits: 31, TrueBits: 30, TimedOut: true},
	})
	if s.Error != 0.2 || s.Right != 1 || s.ModelErrors != 2 || s.SearchErrors != 1 || s.Proved != 3 || s.TimedOut != 1 {
		t.Errorf("got %+v", s)
	}
}

func TestAccuracyRisesWithOrderAndLength(t *testing.T) {
	dir := t.TempDir()
	a := Accuracy{Ciphers: english(t, 4, 200, 48), Searches: []string{"1", "3", DefaultSearch}, Timeout: time.Hour}
	if _, err := a.Run(t.Context(), experimenttest.Quietly(dir, func() {})); err != nil {
		t.Fatal(err)
	}
	files := experimenttest.Contents(t, dir)
	s := decode[struct{ Searches []searchScores }](t, files["summary.json"]).Searches
	if one, three, best := s[0].Points, s[1].Points, s[2].Points; one[1].Error < 0.4 || three[1].Error > 0.05 ||
		three[0].Error <= three[1].Error || best[0].Error >= three[0].Error {
		t.Errorf("got %+v", s)
	}
	for line := range strings.Lines(files["results.jsonl"]) {
		// The truth is one of the keys, so it cannot beat a proved optimum.
		r := decode[attempt](t, line)
		if r.Optimal != (r.Search != DefaultSearch) || r.Optimal && r.searchError() || r.Wrong == 0 && !(math.Abs(r.Bits-r.TrueBits) < 1e-6) {
			t.Errorf("got %s", line)
		}
	}
}

func TestASearchThatRunsOutOfTimeIsTheOneAtFault(t *testing.T) {
	dir := t.TempDir()
	a := Accuracy{Ciphers: english(t, 2, 200), Searches: []string{"3"}, NoSpaces: true, Timeout: time.Nanosecond}
	if _, err := a.Run(t.Context(), experimenttest.Quietly(dir, func() {})); err != nil {
		t.Fatal(err)
	}
	s := decode[struct{ Searches []searchScores }](t, experimenttest.Contents(t, dir)["summary.json"]).Searches[0].Points[0]
	if s.SearchErrors != 2 || s.TimedOut != 2 || s.Proved != 0 {
		t.Errorf("got %+v", s)
	}
}

func TestEquivocationResumesAndShards(t *testing.T) {
	e := Equivocation{Ciphers: english(t, 3, 2, 4, 200), Orders: []int{1, 2}, Sample: 1000}
	whole, pieces := t.TempDir(), t.TempDir()
	if _, err := e.Run(t.Context(), experimenttest.Quietly(whole, func() {})); err != nil {
		t.Fatal(err)
	}
	want := experimenttest.Contents(t, whole)
	for _, m := range decode[struct{ Models []modelSummary }](t, want["summary.json"]).Models {
		// A sample of 1,000 holds all 650 messages of two letters, and few of those of four.
		two, four, long := m.Points[0], m.Points[1], m.Points[2]
		if two.Summed != 3 || math.Abs(two.SummedExact-two.Message) > 1e-4 || four.SummedSampled > four.SummedExact-1 || long.Summed != 0 || long.Key > four.Key/2 ||
			math.Abs(m.Entropy-[]float64{1: 4.19, 2: 3.51}[m.Order]) > 0.3 || math.Abs(m.AtUnicity.Letters/m.Unicity-1) > 0.1 {
			t.Errorf("got %+v", m)
		}
	}

	ctx, cancel := context.WithCancel(t.Context())
	if _, err := e.Run(ctx, experimenttest.Quietly(pieces, cancel)); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	shard := experimenttest.Quietly(pieces, func() {})
	shard.Shard, shard.Shards = 1, 2
	if report, err := e.Run(t.Context(), shard); err != nil || report != "" {
		t.Fatalf("a shard gave %q, %v", report, err)
	}
	if _, err := e.Run(t.Context(), experimenttest.Quietly(pieces, func() {})); err != nil || !maps.Equal(experimenttest.Contents(t, pieces), want) {
		t.Errorf("%v; the files differ from those of one run", err)
	}
}
