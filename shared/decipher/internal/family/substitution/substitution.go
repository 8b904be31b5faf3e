// Package substitution is the family of simple substitutions, in which each letter
// has one symbol. It proposes keys by beam search and from lists of keywords, and
// then improves the best a swap at a time. A key has the letter of each symbol.
package substitution

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/family"
	"lmcipher/shared/decipher/internal/keyprior"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/ngram"
)

// Family is the family of simple substitutions.
type Family struct{}

// Homophonic is false.
func (Family) Homophonic() bool { return false }

// Cost rules out a text with more different symbols than the language has letters.
func (Family) Cost(p family.Problem) (ngram.Cost, error) { return 0, p.Reading.CheckSize(false) }

// Start prepares a search.
func (Family) Start(p family.Problem) (*family.Pool, error) {
	allowed, err := p.Reading.Allow(p.Rules)
	if err != nil {
		return nil, err
	}
	places := p.Reading.Places()
	if places == nil && p.Alphabet != "" {
		return nil, fmt.Errorf("a %s alphabet needs symbols that have an order: letters, or the numbers from 1", p.Alphabet)
	}
	s := &search{prior: keyprior.New(p.Model, len(p.Reading.Symbols), places, keyprior.Kind(p.Alphabet), p.English)}
	s.Pool = family.NewPool(p, s, allowed, score.UsualSample)
	return s.Pool, nil
}

type search struct {
	*family.Pool
	prior                  *keyprior.Prior
	wordGuide, letterGuide guide // each made on first use
}

func (s *search) Letters(key []uint8) []uint8    { return key }
func (s *search) KeyCost(key []uint8) ngram.Cost { return s.prior.Cost(key) }

// Describe adds how the key was made, and the letters which that settles.
func (s *search) Describe(key []uint8) family.Description {
	d := family.Description{Key: s.Reading.Table(key)}
	k, ok := s.prior.Explain(key)
	if !ok {
		return d
	}
	d.Alphabet, d.Keyword, d.Shift, d.Rule = string(k.Kind), strings.ToUpper(k.Keyword), k.Shift, k.Rule()
	if k.Kind == keyprior.Caesar && k.Shift == 0 && s.Model.Alphabet.Index([]rune(s.Reading.Symbols[0].Name)[0]) < 0 {
		d.Rule = "each number is its letter's place in the alphabet"
	}
	if k.Kind == keyprior.Affine {
		d.Multiplier = k.Multiplier
	}
	for place, letter := range k.Plain {
		if name := s.Reading.NameOf(uint8(place)); letter != keyprior.Unseen && name != "" {
			d.Key[name] = string(s.Model.Alphabet.Rune(letter))
		}
	}
	return d
}

func (s *search) Run(effort int) { s.RunAsStep(effort, func() { s.run(effort) }) }

func (s *search) run(effort int) {
	text := s.Scorer
	for _, allowed := range s.Placements(func(allowed read.Allowed) ngram.Cost { return s.estimate(allowed, effort) }) {
		s.beams(allowed, effort)
	}
	if effort == 0 {
		s.addRuled(s.likeliest(s.prior.Affine()))
	}
	if effort == 1 && text.Free >= keyprior.FewestSymbols && !s.Expired() {
		m, key := s.Model.Letters(text.Spaced), text.WithGiven(make([]uint8, text.Free))
		s.addRuled(s.prior.TryKeywords(text.Counts, func(free []uint8, limit ngram.Cost) ngram.Cost {
			copy(key, free)
			if !s.Allowed.Permits(free) {
				return math.MaxInt32
			}
			return text.LetterCost(m, key, limit)
		}))
	}
	s.climbBest(1 + 2*effort)
	if best := s.Best(); best != nil && !s.Expired() {
		s.addRuled(s.prior.NearKeywords(best.Key, text.Counts, effort == 0))
		s.climbBest(1)
	}
}

// estimate returns the cost of the best key that a narrow beam finds.
func (s *search) estimate(allowed read.Allowed, effort int) ngram.Cost {
	const firstWidth = 20 // keys; each further effort has four times as many
	guide := s.guideByLetters
	if s.Scorer.Spaced {
		guide = s.guideByWords
	}
	_, costs := beam(s.Scorer, guide(), allowed, beamLimits{firstWidth << (2 * effort), margin}, s.Expired)
	if len(costs) == 0 {
		return score.Infinite
	}
	return costs[0]
}

// likeliest returns the few keys whose letters read best. Letters say little of a short
// text, and scoring it is cheap, so the number falls with the square of the length, to two.
func (s *search) likeliest(keys [][]uint8) [][]uint8 {
	m := s.Model.Words().Spelling // which the word model needs anyway
	if !s.Scorer.Spaced {
		m = s.Model.Letters(false)
	}
	keys = slices.DeleteFunc(keys, func(key []uint8) bool { return !s.Allowed.Permits(key) })
	wanted := 2 + 30_000/(s.Scorer.Length()*s.Scorer.Length())
	// Single letters draw up a shortlist, since reading nonsense unpacks much of the model.
	keys = cheapest(keys, 6*wanted, func(key []uint8) (sum ngram.Cost) {
		for symbol, letter := range key {
			sum += ngram.Cost(s.Scorer.Counts[symbol]) * ngram.Cost(m.Costs(0)[letter])
		}
		return sum
	})
	return cheapest(keys, wanted, func(key []uint8) ngram.Cost { return s.Scorer.LetterCost(m, s.Scorer.WithGiven(key), score.Infinite) })
}

// cheapest sorts keys by cost, and returns the first n.
func cheapest(keys [][]uint8, n int, cost func(key []uint8) ngram.Cost) [][]uint8 {
	costs := make(map[string]ngram.Cost, len(keys))
	for _, key := range keys {
		costs[string(key)] = cost(key)
	}
	slices.SortStableFunc(keys, func(a, b []uint8) int { return int(costs[string(a)] - costs[string(b)]) })
	return keys[:min(len(keys), n)]
}

// addRuled scores keys for which the prior has just found a rule. One that is in the pool already gets its lower cost.
func (s *search) addRuled(keys [][]uint8) {
	add := s.Add
	if best := s.Best(); best != nil && len(keys) > 0 {
		add = s.AddNear(best)
	}
	for _, key := range keys {
		if c := add(key); c != nil {
			c.KeyCost = s.KeyCost(c.Key)
		}
	}
}

func (s *search) guideByLetters() guide {
	if s.letterGuide == nil {
		s.letterGuide = newLetterGuide(s.Scorer, s.Scorer.Runs, s.Model.Letters(s.Scorer.Spaced))
	}
	return s.letterGuide
}

func (s *search) guideByWords() guide {
	if s.wordGuide == nil {
		s.wordGuide = newWordGuide(s.Scorer, s.Scorer.Tokens, s.Model.Words())
	}
	return s.wordGuide
}

// A beamSize is how many partial keys a beam keeps, and how many whole ones are then scored.
type beamSize struct{ width, scored int }

// The beams of each effort, for up to 100 characters. A longer puzzle is easier to
// solve and slower to score, so its beams shrink in proportion, to 50 keys at the least.
var (
	unspacedBeams = [family.Efforts]beamSize{{600, 20}, {8000, 120}, {40_000, 240}}
	wordWidths    = [family.Efforts]int{2000, 0, 30_000}
)

// beams runs the beam searches of an effort. With word breaks the words' beam seldom needs to be
// wide, and the letters' helps where many words are names, or misspelt.
func (s *search) beams(allowed read.Allowed, effort int) {
	// The name tells a guide from the others of this effort.
	run := func(name string, g func() guide, size beamSize) {
		scale := func(n int) int { return max(min(n, 50), n*100/max(100, s.Scorer.Length())) }
		keys := s.Remember(fmt.Sprint(name, allowed), func() (best [][]uint8) {
			keys, costs := beam(s.Scorer, g(), allowed, beamLimits{scale(size.width), margin + ngram.Cost(effort)*margin/4}, s.Expired)
			for i := 0; i < min(len(keys), scale(size.scored)) && costs[i] <= costs[0]+margin; i++ {
				best = append(best, keys[i])
			}
			return best
		})
		for i, key := range keys {
			if i > 0 && s.Expired() {
				break
			}
			s.Add(key[:s.Scorer.Free])
		}
	}
	if !s.Scorer.Spaced {
		run("letters", s.guideByLetters, unspacedBeams[effort])
		return
	}
	// The shorter the puzzle, the more its words' order matters, which the beam does not see.
	if width := wordWidths[effort]; width > 0 {
		run("words", s.guideByWords, beamSize{width, width * 16 / max(16, s.Scorer.Length())})
	}
	if effort > 0 {
		run("letters", s.guideByLetters, beamSize{1000 << effort, 250 << effort})
	}
	if effort == 1 {
		for i, g := range s.compoundGuides() {
			run(fmt.Sprint("compound ", i), func() guide { return g }, beamSize{500, 50})
		}
	}
}

// margin is how far behind the best a partial key may be, at the first effort.
const margin = 25 * ngram.Bit
