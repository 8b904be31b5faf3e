package score

import (
	"fmt"
	"slices"

	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/ngram"
)

// A Token is a word or a punctuation mark of a puzzle with word breaks.
type Token struct {
	// Symbols is nil for a mark.
	Symbols []int32
	// Repeated says that the same word came earlier.
	Repeated bool
	mark     ngram.Word // None for a gap
}

// ShortestPart is the fewest letters in each word of a compound.
const ShortestPart = 3

// marks has the word model's token for each of a puzzle's marks.
var marks = map[int32]ngram.Word{read.Stop: ngram.Stop, read.Pause: ngram.Pause, read.Number: ngram.Number}

// tokens cuts the text as the word model's training text was cut.
func (s *Scorer) tokens() (tokens []Token) {
	seen := map[string]bool{}
	add := func(symbols []int32) {
		if name := fmt.Sprint(symbols); len(symbols) > 0 {
			tokens = append(tokens, Token{Symbols: symbols, Repeated: seen[name]})
			seen[name] = true
		}
	}
	start := 0
	for i, entry := range s.Text {
		switch {
		case entry == gap:
			add(s.Text[start:i])
			tokens = append(tokens, Token{mark: ngram.None})
			start = i + 1
		case entry < 0:
			add(s.Text[start:i])
			start = i + 1
			if entry != read.Break {
				tokens = append(tokens, Token{mark: marks[entry]})
			}
		case s.isApostrophe(entry):
			after := 0
			for i+1+after < len(s.Text) && s.Text[i+1+after] >= 0 && !s.isApostrophe(s.Text[i+1+after]) {
				after++
			}
			end := i + 1
			if ngram.IsEnding(after) {
				end = i
			}
			add(s.Text[start:end])
			start = end
		}
	}
	add(s.Text[start:])
	return tokens
}

// A wordScorer gives the word model's cost of a puzzle with word breaks.
type wordScorer struct {
	model  *ngram.Words
	tokens []Token
	space  uint8
	// sentences says that the puzzle is punctuated, and so probably starts as a sentence does.
	sentences bool
	rareWords map[string]*rareWord
	letters   []uint8
}

// A rareWord is a word that is rare, or not in the lexicon.
type rareWord struct {
	spelling ngram.Cost
	// head and tail are two words that it is made of, or Unknown.
	head, tail ngram.Word
	joinCost   ngram.Cost
}

func newWordScorer(tokens []Token, space uint8, m *ngram.Words) *wordScorer {
	s := &wordScorer{model: m, tokens: tokens, space: space, rareWords: map[string]*rareWord{}}
	s.sentences = slices.ContainsFunc(s.tokens, func(p Token) bool { return p.Symbols == nil && (p.mark == ngram.Stop || p.mark == ngram.Pause) })
	return s
}

func (s *wordScorer) cost(key []uint8, t *Cutoff) (sum ngram.Cost) {
	m := s.model
	context := m.After(ngram.NoContext, ngram.Stop)
	for i, p := range s.tokens {
		if p.Symbols == nil {
			if p.mark == ngram.None {
				context = ngram.NoContext
			} else {
				sum += min(m.Cost(context, p.mark), maxMarkCost)
				context = m.After(context, p.mark)
			}
			continue
		}
		s.letters = s.letters[:0]
		for _, symbol := range p.Symbols {
			s.letters = append(s.letters, key[symbol])
		}
		w := m.Find(s.letters)
		var rare *rareWord
		if w == ngram.Unknown || m.Rare(w) {
			rare = s.rareWord(s.letters)
		}
		cost, next := s.word(context, w, rare)
		// Text without punctuation may have had some, and may start anywhere.
		other := func(before ngram.Context, entry ngram.Cost) {
			c, n := s.word(before, w, rare)
			c += entry
			if c < cost {
				next = n
			}
			cost = Either(cost, c)
		}
		switch {
		case i == 0 && s.sentences:
			other(ngram.NoContext, midSentence)
		case i == 0:
			cost += sentenceStart
			other(ngram.NoContext, 0)
		case !s.sentences && s.tokens[i-1].Symbols != nil:
			for _, mark := range [...]ngram.Word{ngram.Pause, ngram.Stop} {
				other(m.After(context, mark), m.Cost(context, mark)+droppedMark)
			}
		}
		if p.Repeated {
			cost = Either(cost, maxRepeatCost)
		}
		sum, context = sum+cost, next
		if t.reached(i, sum) {
			return Infinite
		}
	}
	return sum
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
