// Package search looks for the likeliest keys of one reading of a puzzle, in one
// language. It proposes keys with beams, keyword lists or annealing, scores them
// all with the word model, and climbs from the best. Its work is fixed by its
// input, and its costs are integers, so its answer is the same everywhere.
package search

import (
	"math"
	"slices"

	"lmcipher/shared/decipher/keyed"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

// A Problem is what to search.
type Problem struct {
	Reading *puzzle.Reading
	Model   *ngram.Model
	Allowed puzzle.Allowed
	Cribs   []puzzle.Crib
	// Judge is needed unless the cipher is Homophonic.
	Judge      *keyed.Judge
	Homophonic bool
}

// A Search gathers candidates, over one or more efforts.
type Search struct {
	Problem
	// Chance is the cost of the searched text as a run of symbols with no language behind it.
	Chance ngram.Cost

	hurry  func() bool
	cipher *cipher
	runs   [][]int32

	words     *wordScorer
	segmenter segmenter
	letters   []uint8
	channel   *channel
	annealer  *annealer // made on first use

	wordGuide, letterGuide guide // each made on first use

	pool []*Candidate
	seen map[string]*Candidate // nil for a key that lacks a crib
	// cribs steer the search. A long puzzle needs none, and they are only checked at the end.
	cribs []puzzle.Crib
}

// New prepares a search. Once hurry returns true, the search ends as soon as it has some key.
func New(p Problem, hurry func() bool) *Search {
	enough := 400
	if p.Homophonic {
		enough = max(enough, min(15*len(p.Reading.Symbols), 3000))
	}
	ranges := excerpt(p.Reading, enough)
	c := newCipher(p.Reading, p.Model.Alphabet, withoutRepeats(p.Reading, ranges))
	s := &Search{Problem: p, hurry: hurry, cipher: c, runs: c.runs(), seen: map[string]*Candidate{}}
	if len(ranges) == 1 {
		s.cribs = p.Cribs
	}
	if c.spaced {
		s.words = newWordScorer(c, p.Model.Words())
	}
	s.segmenter = segmenter{model: p.Model.Words(), space: c.space, keep: contextsKept}
	if p.Homophonic {
		s.channel, s.Chance = newChannel(c.counts), s.chanceOfHomophones()
	} else {
		s.Chance = s.chanceOfSymbols()
	}
	return s
}

// Efforts is the number of times that Run can be called, each longer than the last.
const Efforts = 3

// Run makes one effort, numbered from 0.
func (s *Search) Run(effort int) {
	if s.Homophonic {
		s.anneal(effort)
		return
	}
	for _, allowed := range s.placings(effort) {
		s.beams(allowed, effort)
	}
	if effort == 0 {
		s.addRecipes(s.likeliest(s.Judge.Affine()))
	}
	if effort == 1 && s.cipher.free >= keyed.FewestSymbols && !s.hurry() {
		m := s.Model.Letters(s.cipher.spaced)
		key := s.cipher.withGiven(make([]uint8, s.cipher.free))
		s.addRecipes(s.Judge.Sweep(s.cipher.counts, func(free []uint8, limit ngram.Cost) ngram.Cost {
			copy(key, free)
			if !s.Allowed.Permits(free) {
				return math.MaxInt32
			}
			return letterCost(m, s.runs, key, limit)
		}))
	}
	s.climbBest(1 + 2*effort)
	if len(s.pool) > 0 && !s.hurry() {
		s.addRecipes(s.Judge.Near(s.Candidates()[0].Key, s.cipher.counts))
		s.climbBest(1)
	}
}

// likeliest returns the few keys whose letters read best. Letters say little of
// a short text, and scoring it is cheap, so it gets more.
func (s *Search) likeliest(keys [][]uint8) [][]uint8 {
	m := s.Model.Words().Spelling // far quicker to unpack than the letters with spaces
	if !s.cipher.spaced {
		m = s.Model.Letters(false)
	}
	costs := map[string]ngram.Cost{}
	keys = slices.DeleteFunc(keys, func(key []uint8) bool { return !s.Allowed.Permits(key) })
	for _, key := range keys {
		costs[string(key)] = letterCost(m, s.runs, s.cipher.withGiven(key), hopeless)
	}
	slices.SortStableFunc(keys, func(a, b []uint8) int { return int(costs[string(a)] - costs[string(b)]) })
	return keys[:min(len(keys), 2+30_000/(s.Length()*s.Length()))]
}

// addRecipes scores keys that the Judge has just learnt of, and so thinks better of.
func (s *Search) addRecipes(keys [][]uint8) {
	add := s.Add
	if len(s.pool) > 0 && len(keys) > 0 {
		add = s.rivals(s.Candidates()[0])
	}
	for _, key := range keys {
		if c := add(s.cipher.withGiven(key)); c != nil {
			c.Prior = s.prior(c.Key)
		}
	}
}

func (s *Search) guideByLetters() guide {
	if s.letterGuide == nil {
		s.letterGuide = newLetterGuide(s.cipher, s.runs, s.Model.Letters(s.cipher.spaced))
	}
	return s.letterGuide
}

func (s *Search) guideByWords() guide {
	if s.wordGuide == nil {
		s.wordGuide = newWordGuide(s.cipher, s.words.pieces, s.Model.Words())
	}
	return s.wordGuide
}

// A beamSize is how many partial keys a beam keeps, and how many whole ones are then scored.
type beamSize struct{ width, scored int }

// The beams of each effort, for up to 100 characters. Longer puzzles are easier, and dearer.
var (
	solidBeams = [Efforts]beamSize{{600, 20}, {8000, 120}, {40_000, 240}}
	wordWidths = [Efforts]int{2000, 0, 30_000}
)

// beams runs those of an effort. With word breaks the words' beam seldom needs to be
// wide, and the letters' helps where many words are names, or misspelt.
func (s *Search) beams(allowed puzzle.Allowed, effort int) {
	run := func(g guide, size beamSize) {
		scale := func(n int) int { return max(min(n, 50), n*100/max(100, s.Length())) }
		keys, costs := beam(s.cipher, g, allowed, breadth{scale(size.width), margin + ngram.Cost(effort)*margin/4}, s.hurry)
		for i, key := range keys[:min(len(keys), scale(size.scored))] {
			if costs[i] > costs[0]+margin || i > 0 && s.hurry() {
				break
			}
			s.Add(key)
		}
	}
	if !s.cipher.spaced {
		run(s.guideByLetters(), solidBeams[effort])
		return
	}
	// The shorter the puzzle, the more its words' order matters, which the beam does not see.
	if width := wordWidths[effort]; width > 0 {
		run(s.guideByWords(), beamSize{width, width * 16 / max(16, s.Length())})
	}
	if effort > 0 {
		run(s.guideByLetters(), beamSize{1000 << effort, 250 << effort})
	}
	if effort == 1 {
		for _, g := range s.compoundGuides() {
			run(g, beamSize{500, 50})
		}
	}
}

// margin is how far behind the best a partial key may be, at the first effort.
const margin = 25 * ngram.Bit

// chanceOfSymbols learns only their frequencies, as it goes.
func (s *Search) chanceOfSymbols() ngram.Cost {
	counts, total := map[int32]float64{}, 0.0
	kinds := float64(max(s.cipher.free, int(s.cipher.space)) + 1)
	var bits float64
	for _, entry := range s.cipher.text {
		bits -= math.Log2((counts[entry] + 0.5) / (total + 0.5*kinds))
		counts[entry], total = counts[entry]+1, total+1
	}
	return ngram.Cost(math.Round(bits * ngram.Bit))
}

// Length returns the number of characters that are searched.
func (s *Search) Length() int { return len(s.cipher.text) }
