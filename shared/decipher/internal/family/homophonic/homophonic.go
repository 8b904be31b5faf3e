// Package homophonic is the family of substitutions in which a letter may have several
// symbols. It finds keys by simulated annealing. A key has the letter of each symbol.
package homophonic

import (
	"math/rand/v2"
	"slices"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// Family is the family of homophonic substitutions.
type Family struct{}

// Homophonic is true.
func (Family) Homophonic() bool { return true }

// Cost rules out only a text with a great many different symbols.
func (Family) Cost(p family.Problem) (ngram.Cost, error) { return 0, p.Reading.CheckSize(true) }

// Start prepares a search.
func (Family) Start(p family.Problem) (*family.Pool, error) {
	const perSymbol, longestSample = 15, 3000 // entries of the text that are scored
	allowed, err := p.Reading.Allow(p.Rules)
	if err != nil {
		return nil, err
	}
	s := &search{source: rand.NewPCG(1, 1)}
	s.Pool = family.NewPool(p, s, allowed, max(score.UsualSample, min(perSymbol*len(p.Reading.Symbols), longestSample)))
	s.channel = newChannel(s.Scorer.Counts)
	return s.Pool, nil
}

type search struct {
	*family.Pool
	channel  *channel
	annealer *annealer // made on first use
	source   *rand.PCG
}

func (s *search) Letters(key []uint8) []uint8 { return key }

func (s *search) KeyCost(key []uint8) ngram.Cost {
	const perSymbol = 33 // about 4.1 bits: a letter with no context
	return s.channel.cost(key) + perSymbol*ngram.Cost(len(key))
}

func (s *search) Describe(key []uint8) family.Description {
	return family.Description{Key: s.Reading.Table(key)}
}

// annealSweeps is the number of passes over the symbols in one run, at each effort.
var annealSweeps = [family.Efforts]int{600, 2000, 5000}

// Run anneals from new starts until two runs agree, or the effort's work is spent.
func (s *search) Run(effort int) {
	// Two runs agree if they read three quarters of the text alike. A crib's place is judged by a run of quickSweeps.
	const restarts, agreeing, quickSweeps, fewestSweeps, usualLength = 6, 0.75, 60, 40, score.UsualSample
	placements := s.Placements(func(allowed read.Allowed) ngram.Cost {
		return s.byLetters(s.annealOnce(reserve(s.source, len(allowed), quickSweeps), allowed, quickSweeps))
	})
	// A long text needs fewer sweeps, and each takes longer.
	sweeps := max(fewestSweeps, annealSweeps[effort]*usualLength/max(usualLength, s.Scorer.Length()/2))
	var best []uint8
	for restart := 0; restart < restarts && (restart == 0 || !s.Expired()); restart++ {
		allowed := placements[restart%len(placements)]
		source := reserve(s.source, len(allowed), sweeps)
		key, ok := family.Step(s.Pool, func() []uint8 { return s.annealOnce(source, allowed, sweeps) }, "anneal", source, allowed, sweeps)
		if !ok {
			continue
		}
		s.Add(key[:s.Scorer.Free])
		agrees := best != nil && s.agreement(key, best) > agreeing
		if best == nil || s.byLetters(key) < s.byLetters(best) {
			best = key
		}
		if agrees && s.Best() != nil {
			s.refine()
			return
		}
	}
	// Without agreement the best is probably noise, which refining would only make look like language.
	if c := s.Best(); c != nil && c.Cost() < s.Scorer.ChanceGivenCounts() {
		s.refine()
	}
}

// byLetters is a quick cost of a homophonic key that has its given letters.
func (s *search) byLetters(key []uint8) ngram.Cost {
	return s.Scorer.LetterCost(s.Model.Letters(s.Scorer.Spaced), key, score.Infinite) + s.channel.cost(key)
}

// refine improves the best key a symbol at a time. The letter model picks the
// few letters that the word model then judges.
func (s *search) refine() {
	// The passes over the key; the letters tried for each symbol; and how much worse those may be by the letter model.
	const passes, tried, within = 4, 3, 16 * ngram.Bit
	best := s.Best()
	for pass := 0; pass < passes && !best.Climbed; pass++ {
		best.Climbed = true
		for symbol := 0; symbol < s.Scorer.Free && !s.Expired(); symbol++ {
			key := s.Scorer.WithGiven(best.Key)
			limit := s.byLetters(key) + within
			var letters []uint8
			var costs [64]ngram.Cost
			for letter := range s.Scorer.Space {
				key[symbol] = letter
				if costs[letter] = s.byLetters(key); costs[letter] < limit && letter != best.Key[symbol] {
					letters = append(letters, letter)
				}
			}
			slices.SortStableFunc(letters, func(a, b uint8) int { return int(costs[a] - costs[b]) })
			for _, letter := range letters[:min(tried, len(letters))] {
				key[symbol] = letter
				if c := s.Add(key[:s.Scorer.Free]); c != nil && c.Cost() < best.Cost() {
					best = c
				}
			}
		}
	}
}

func (s *search) annealOnce(source rand.PCG, allowed read.Allowed, sweeps int) []uint8 {
	if s.annealer == nil {
		s.annealer = newAnnealer(s.Scorer, s.channel, s.Model.Letters(s.Scorer.Spaced))
	}
	return s.annealer.run(source, allowed, sweeps, s.Expired)
}

// agreement is the share of the text that two keys read alike.
func (s *search) agreement(a, b []uint8) float64 {
	same, total := 0, 0
	for symbol, n := range s.Scorer.Counts {
		total += n
		if a[symbol] == b[symbol] {
			same += n
		}
	}
	return float64(same) / float64(total)
}
