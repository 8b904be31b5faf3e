package decipher

import (
	"cmp"
	"context"
	"slices"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/rescore"
	"lmcipher/shared/decipher/internal/verdict"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
)

// A Rescorer is a stronger and slower language model than the n-grams.
// [NewRescorer] makes one of a GPT.
type Rescorer interface {
	// Bits returns -log2 of each text's probability.
	Bits(ctx context.Context, texts []string) ([]float64, error)
}

// NewRescorer returns a Rescorer that runs model on the CPU. Concurrent calls take turns.
func NewRescorer(model *gpt.Model, threads kernel.Threads) Rescorer {
	return rescore.New(model, threads)
}

const (
	// rescorerShare is the Rescorer's part in a plaintext's cost. The rest is the n-grams'.
	rescorerShare = 0.4
	// Keys are rescored if they are within rescoredWithin of the leader, up to rescoredText characters in all.
	rescoredWithin, rescoredText = 20 * ngram.Bit, 10_000
)

// rescore ranks the best keys again, with the Rescorer's costs mixed in. When
// that changes the leader, it looks at the new leader's neighbours too.
func (s *solver) rescore(a *attempt, byNgrams []verdict.Ranked) ([]verdict.Ranked, error) {
	// At least fewestKeys are rescored. Later rounds take keys up to one swap from the leader, and a quarter of the text.
	const rounds, fewestKeys, oneSwap = 3, 4, 2
	var all []verdict.Ranked
	done := map[*family.Candidate]bool{}
	leader := byNgrams[0].Candidate
	for round := 0; round < rounds && !s.expired(); round++ {
		if climber, ok := a.Search.(family.Climber); ok {
			climber.Climb(leader)
		}
		var batch []verdict.Ranked
		var texts []string
		budget := rescoredText
		if round > 0 {
			budget /= 4
		}
		for i, c := range a.Candidates() {
			if c.Cost()-leader.Cost() > rescoredWithin && i >= s.Top || budget < 0 && len(texts) >= max(fewestKeys, s.Top) {
				break
			}
			if !done[c] && (round == 0 || differences(c.Letters, leader.Letters) <= oneSwap) {
				batch = append(batch, verdict.Ranked{Candidate: c})
				texts = append(texts, a.Scorer.Prose(c.Letters, nil, ngram.Lower))
				done[c] = true
				budget -= a.Scorer.Length()
			}
		}
		if round == 0 && len(batch) == 1 {
			break // nothing else comes close
		}
		batch, err := s.mixCosts(a, batch, texts)
		if err != nil {
			return nil, err
		}
		if all = bestFirst(append(all, batch...)); len(all) == 0 || all[0].Candidate == leader {
			break
		}
		leader = all[0].Candidate
	}
	if len(all) == 0 {
		return byNgrams, nil
	}
	recased, err := s.recase(a, verdict.Normalise(all))
	return verdict.Normalise(bestFirst(append(all, recased...))), err
}

// recase tries the words that are still in doubt as names and as initials. A GPT
// knows "May" and "US" apart from "may" and "us", and the puzzle does not show which.
func (s *solver) recase(a *attempt, all []verdict.Ranked) ([]verdict.Ranked, error) {
	// How many keys are tried; the probability from which a letter is not in doubt; and the bits that unusual capitals cost.
	const tried, settled, oddCase = 24, 0.995, 1.5
	open := make([]bool, len(all[0].Letters))
	for symbol, p := range verdict.Marginals(all, all[0].Letters) {
		open[symbol] = p < settled
	}
	var batch []verdict.Ranked
	var texts []string
	for _, c := range all[:min(len(all), tried)] {
		forms := []string{a.Scorer.Prose(c.Letters, nil, ngram.Lower)}
		for _, shape := range [...]ngram.Shape{ngram.Title, ngram.Upper} {
			if text := a.Scorer.Prose(c.Letters, open, shape); !slices.Contains(forms, text) {
				batch = append(batch, verdict.Ranked{Candidate: c.Candidate, Bits: oddCase})
				texts = append(texts, text)
				forms = append(forms, text)
			}
		}
	}
	return s.mixCosts(a, batch, texts)
}

// mixCosts adds to each key of the batch the Rescorer's cost of its text, mixed with the
// n-grams'. It returns no keys once time is up.
func (s *solver) mixCosts(a *attempt, batch []verdict.Ranked, texts []string) ([]verdict.Ranked, error) {
	s.showProgress(Progress{Stage: "rescoring", Language: a.Model.Name})
	costs, err := s.Rescorer.Bits(s.ctx, texts)
	if err != nil && s.expired() {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for i, c := range batch {
		batch[i].Bits += rescorerShare*costs[i] + ((1-rescorerShare)*float64(c.TextCost)+float64(c.KeyCost))/ngram.Bit
	}
	return batch, nil
}

// bestFirst sorts, and keeps only the best entry of each key.
func bestFirst(all []verdict.Ranked) []verdict.Ranked {
	slices.SortStableFunc(all, func(a, b verdict.Ranked) int { return cmp.Compare(a.Bits, b.Bits) })
	seen := map[*family.Candidate]bool{}
	return slices.DeleteFunc(all, func(c verdict.Ranked) bool {
		again := seen[c.Candidate]
		seen[c.Candidate] = true
		return again
	})
}

func differences(a, b []uint8) (n int) {
	for i := range a {
		if a[i] != b[i] {
			n++
		}
	}
	return n
}
