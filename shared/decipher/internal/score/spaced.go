package score

import (
	"bytes"
	"slices"

	"lmcipher/shared/ngram"
)

// ShortestPart is the fewest letters in each word of a compound.
const ShortestPart = 3

// A wordScorer gives the word model's cost of a puzzle with word breaks.
type wordScorer struct {
	model  *ngram.Words
	tokens []Token
	space  uint8
	// sentences says that the puzzle is punctuated, and so probably starts as a sentence does.
	sentences bool
	rareWords map[string]*rareWord
	// last has how each token was last scored. One key is often much like the one before.
	last    []scoredToken
	words   []ngram.Word
	letters []uint8
}

// A scoredToken is a word or a mark, with its cost between two contexts.
type scoredToken struct {
	letters       []uint8
	word          ngram.Word
	rare          *rareWord
	before, after ngram.Context
	cost, alone   ngram.Cost // alone is with no context
}

// A rareWord is a word that is rare, or not in the lexicon.
type rareWord struct {
	spelling ngram.Cost
	// head and tail are two words that it is made of, or Unknown.
	head, tail ngram.Word
	joinCost   ngram.Cost
}

func newWordScorer(tokens []Token, space uint8, m *ngram.Words) *wordScorer {
	s := &wordScorer{model: m, tokens: tokens, space: space, rareWords: map[string]*rareWord{}, last: make([]scoredToken, len(tokens))}
	s.sentences = slices.ContainsFunc(s.tokens, func(p Token) bool { return p.Symbols == nil && (p.mark == ngram.Stop || p.mark == ngram.Pause) })
	return s
}

func (s *wordScorer) cost(key []uint8, t *Cutoff) (sum ngram.Cost) {
	var alone ngram.Cost
	context := s.model.After(ngram.NoContext, ngram.Stop)
	if s.words = s.words[:0]; s.sentences {
		s.words = append(s.words, ngram.Stop)
	}
	for i := range s.tokens {
		scored := s.score(i, key, context)
		sum, alone, context, s.words = sum+scored.cost, alone+scored.alone, scored.after, append(s.words, scored.word)
		if s.tokens[i].Symbols != nil && t.reached(i, sum) {
			return Infinite
		}
	}
	return sum - s.model.Coherence(s.words, alone-sum)
}

// score scores token i, unless it is as it was the last time.
func (s *wordScorer) score(i int, key []uint8, context ngram.Context) *scoredToken {
	m, p, scored := s.model, &s.tokens[i], &s.last[i]
	s.letters = s.letters[:0]
	for _, symbol := range p.Symbols {
		s.letters = append(s.letters, key[symbol])
	}
	if !bytes.Equal(s.letters, scored.letters) {
		scored.letters, scored.word, scored.rare = append(scored.letters[:0], s.letters...), m.Find(s.letters), nil
		if scored.word == ngram.Unknown || m.Rare(scored.word) {
			scored.rare = s.rareWord(s.letters)
		}
	} else if context == scored.before {
		return scored
	}
	scored.before = context
	switch {
	case p.Symbols != nil:
		s.scoreWord(i, scored)
	case p.mark == ngram.None:
		scored.word, scored.after = p.mark, ngram.NoContext
	default:
		scored.word, scored.after = p.mark, m.After(context, p.mark)
		scored.cost, scored.alone = min(m.Cost(context, p.mark), maxMarkCost), m.Cost(ngram.NoContext, p.mark)
	}
	return scored
}

// scoreWord sets the costs of token i, which is a word, and the context after it.
func (s *wordScorer) scoreWord(i int, scored *scoredToken) {
	m, p, w := s.model, &s.tokens[i], scored.word
	cost, after := s.word(scored.before, w, scored.rare)
	alone, afterAlone := s.word(ngram.NoContext, w, scored.rare)
	// Text without punctuation may have had some, and numbers, and may start anywhere.
	or := func(other ngram.Cost, otherAfter ngram.Context) {
		if other < cost {
			after = otherAfter
		}
		cost = Either(cost, other)
	}
	switch {
	case i == 0 && s.sentences:
		or(alone+midSentence, afterAlone)
	case i == 0:
		cost += sentenceStart
		or(alone, afterAlone)
	case !s.sentences && s.tokens[i-1].Symbols != nil:
		for _, mark := range [...]ngram.Word{ngram.Pause, ngram.Stop, ngram.Number} {
			// A mark seldom makes a word likelier by more than this.
			const mostGain = 8 * ngram.Bit
			if entry := m.Cost(scored.before, mark) + droppedMark; entry+alone-mostGain < cost {
				other, otherAfter := s.word(m.After(scored.before, mark), w, scored.rare)
				or(entry+other, otherAfter)
			}
		}
	}
	if p.Repeated {
		cost, alone = Either(cost, maxRepeatCost), Either(alone, maxRepeatCost)
	}
	if p.shapeTells && w != ngram.Unknown && m.Shape(w) != p.shape {
		cost, alone = cost+oddCase, alone+oddCase
	}
	scored.cost, scored.alone, scored.after = cost, alone, after
}

// word returns the cost of w, or of the rare word that it may be, and the context after it.
func (s *wordScorer) word(context ngram.Context, w ngram.Word, rare *rareWord) (ngram.Cost, ngram.Context) {
	m := s.model
	if rare == nil {
		return inContext(m, context, w), m.After(context, w)
	}
	unknown := inContext(m, context, ngram.Unknown)
	cost := unknown - NewWordBonus + rare.spelling
	if w != ngram.Unknown {
		cost = Either(cost, unknown+m.Cost(ngram.NoContext, w)-m.Cost(ngram.NoContext, ngram.Unknown))
	}
	if rare.head != ngram.Unknown {
		inside := m.After(context, rare.head)
		joined := m.Cost(context, rare.head) + m.Cost(inside, rare.tail) + rare.joinCost
		if joined < cost {
			return Either(joined, cost), m.After(inside, rare.tail)
		}
		cost = Either(joined, cost)
	}
	return cost, m.After(context, ngram.Unknown)
}

// rareWord spells a word, and looks for its cheapest reading as two words.
func (s *wordScorer) rareWord(letters []uint8) *rareWord {
	if rare := s.rareWords[string(letters)]; rare != nil {
		return rare
	}
	const mostRemembered = 100_000 // words, which bounds the memory of a long search
	if len(s.rareWords) == mostRemembered {
		clear(s.rareWords)
	}
	m := s.model
	rare, least := &rareWord{spelling: m.Spell(letters)}, Infinite
	if letters[0] == s.space || letters[len(letters)-1] == s.space {
		rare.spelling += oddApostrophe
	}
	consider := func(head, tail ngram.Word, joinCost ngram.Cost) {
		if cost := m.Cost(ngram.NoContext, head) + m.Cost(ngram.NoContext, tail) + joinCost; head != ngram.Unknown && tail != ngram.Unknown && cost < least {
			rare.head, rare.tail, rare.joinCost, least = head, tail, joinCost, cost
		}
	}
	var prefix ngram.Prefix
	for n := 1; n < len(letters); n++ {
		if prefix = m.Extend(prefix, letters[n-1]); prefix == 0 {
			break
		}
		head, rest := m.Word(prefix), letters[n:]
		// A compound, or a word that has lost its apostrophe.
		if n >= ShortestPart && len(rest) >= ShortestPart {
			consider(head, m.Find(rest), compound)
		}
		if ngram.IsEnding(len(rest)) {
			consider(head, m.Find(append([]uint8{s.space}, rest...)), oddApostrophe)
		} else {
			consider(m.Word(m.Extend(prefix, s.space)), m.Find(rest), oddApostrophe)
		}
	}
	s.rareWords[string(letters)] = rare
	return rare
}
