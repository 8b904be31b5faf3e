// Package score gives the cost of a plaintext under a language's models. It knows
// nothing of how a key was found or made: to it, a key is a letter for each symbol
// of a reading. Costs are integers, so they are the same on every platform.
package score

import (
	"cmp"
	"math"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// A Scorer holds the part of a puzzle that is scored, in the form that is quickest to score.
// It keeps buffers, so it is for one goroutine.
type Scorer struct {
	Model *ngram.Model
	// Text holds symbols, and the reading's marks. The first Free symbols are the reading's.
	// The letters that the puzzle gives, and its apostrophes, are symbols too: Given has their letters.
	Text  []int32
	Free  int
	Given []uint8
	// Counts says how often each free symbol occurs in Text.
	Counts []int
	// Spaced says that the puzzle shows its word breaks, and Space is the alphabet's number for one.
	Spaced bool
	Space  uint8
	// Runs is Text as the letter model takes it, and Tokens, if Spaced, as the word model does.
	Runs   [][]int32
	Tokens []Token
	// Excerpt says that the puzzle is too long to be scored whole.
	Excerpt bool

	// written is Text in the symbols that the cipher was written in, of which there are kinds.
	written      []int32
	kinds        int
	capitals     []bool // beside Text
	words        *wordScorer
	segmenter    segmenter
	key, letters []uint8
}

// UsualSample is enough entries of a text to settle a key of about 26 symbols.
const UsualSample = 400

// New prepares to score a reading. If that has over twice sample entries, about sample of them are scored.
func New(r *read.Reading, model *ngram.Model, sample int) *Scorer {
	written := cmp.Or(r.Original, r)
	ranges := excerpt(written, sample)
	s := &Scorer{
		Model: model, Free: len(r.Symbols), Counts: make([]int, len(r.Symbols)),
		Spaced: r.Spaced, Space: model.Alphabet.Space(), Excerpt: len(ranges) > 1, kinds: len(written.Symbols),
	}
	ranges = withoutRepeats(written, ranges)
	s.setText(r, ranges)
	s.Runs, s.written = s.runs(), s.Text
	if written != r {
		original := Scorer{Free: len(written.Symbols), Counts: make([]int, len(written.Symbols)), Space: s.Space}
		original.setText(written, ranges)
		s.written = original.Text
	}
	if s.Spaced {
		s.Tokens = s.tokens()
		s.words = newWordScorer(s.Tokens, s.Space, model.Words())
	}
	s.segmenter = segmenter{model: model.Words(), space: s.Space, keep: contextsKept}
	return s
}

// Length returns the number of characters that are scored.
func (s *Scorer) Length() int { return len(s.Text) }

// Cost returns the cost of the plaintext under key, or Infinite if cutoff, which may be nil, is reached.
func (s *Scorer) Cost(key []uint8, cutoff *Cutoff) (sum ngram.Cost) {
	s.key = append(append(s.key[:0], key...), s.Given...)
	if key = s.key; s.Spaced {
		return s.words.cost(key, cutoff)
	}
	// The letter model is far cheaper than finding words, so it goes first.
	m, step := s.Model.Letters(false), 0
	for _, run := range s.Runs {
		var state ngram.State
		for _, symbol := range run {
			cost, next := m.Step(state, key[symbol])
			sum, state, step = sum+cost, next, step+1
			if cutoff.reached(step, sum) {
				return Infinite
			}
		}
	}
	var words ngram.Cost
	for _, run := range s.Runs {
		s.letters = s.letters[:0]
		for _, symbol := range run {
			s.letters = append(s.letters, key[symbol])
		}
		words += s.segmenter.cost(s.letters)
	}
	return mix(sum, words)
}

// LetterCost is a quick cost under the letter model m alone. It takes a key from
// [Scorer.WithGiven], and returns early once the sum passes limit.
func (s *Scorer) LetterCost(m *ngram.Letters, key []uint8, limit ngram.Cost) (sum ngram.Cost) {
	for _, run := range s.Runs {
		var state ngram.State
		for _, entry := range run {
			if sum += ngram.Cost(m.Costs(state)[key[entry]]); sum > limit {
				return sum
			}
			state = m.After(state, key[entry])
		}
	}
	return sum
}

// Chance is the cost of the ciphertext as symbols with no language behind them. Only
// their frequencies are learnt, as the text goes on, by the Krichevsky–Trofimov estimator.
// The breaks between groups of one length cost nothing, since it takes no language to predict them.
func (s *Scorer) Chance() ngram.Cost {
	counts, total, grouped := map[int32]float64{}, 0.0, s.isInEqualGroups()
	kinds := float64(max(s.kinds, int(s.Space)) + 1)
	var bits float64
	for _, entry := range s.written {
		if grouped && entry == read.Break {
			continue
		}
		bits -= math.Log2((counts[entry] + 0.5) / (total + 0.5*kinds))
		counts[entry], total = counts[entry]+1, total+1
	}
	return ngram.Cost(math.Round(bits * ngram.Bit))
}

// isInEqualGroups reports whether far more of the text's words have one length than in any language.
func (s *Scorer) isInEqualGroups() bool {
	const fewestWords, leastPercent = 20, 80
	ofLength, words, most := map[int]int{}, 0, 0
	for _, token := range s.Tokens {
		if n := len(token.Symbols); n > 0 {
			ofLength[n]++
			words, most = words+1, max(most, ofLength[n])
		}
	}
	return words >= fewestWords && 100*most >= leastPercent*words
}

// ChanceGivenCounts is like Chance, but is told the symbols' frequencies for nothing.
// It is the fair comparison for a cipher whose keys are told them too.
func (s *Scorer) ChanceGivenCounts() (sum ngram.Cost) {
	counts := map[int32]int{}
	for _, entry := range s.written {
		counts[entry]++
	}
	for _, n := range counts {
		sum += ngram.Cost(math.Round(ngram.Bit * float64(n) * math.Log2(float64(s.Length())/float64(n))))
	}
	return sum
}

// A Cutoff holds one key's running costs, so that scoring a similar key can stop
// once it falls too far behind.
type Cutoff struct {
	// Slack is how far behind that is.
	Slack     ngram.Cost
	costs     []ngram.Cost
	recording bool
}

// NewCutoff records the running costs of key.
func (s *Scorer) NewCutoff(key []uint8) *Cutoff {
	t := &Cutoff{recording: true}
	s.Cost(key, t)
	t.recording = false
	return t
}

func (t *Cutoff) reached(step int, sum ngram.Cost) bool {
	if t == nil {
		return false
	}
	for t.recording && len(t.costs) <= step {
		t.costs = append(t.costs, sum)
	}
	return sum > t.costs[step]+t.Slack
}
