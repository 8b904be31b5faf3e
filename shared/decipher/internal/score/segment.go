package score

import (
	"slices"

	"lmcipher/shared/ngram"
)

// A segmenter finds the likeliest words in letters that have no breaks.
type segmenter struct {
	model *ngram.Words
	space uint8
	// keep is how many contexts are followed from each place.
	keep  int
	paths []path // keep of them for each place, best first
	words []ngram.Word
}

// contextsKept is a segmenter's keep, unless the text is very long.
const contextsKept = 3

// A path is a way to read the letters up to some place as whole words.
type path struct {
	cost    ngram.Cost
	word    ngram.Word // its last
	context ngram.Context
	from    int32 // the path before its last word
	before  byte  // what parts that word from the one before
	elides  bool  // it ends in an apostrophe
}

// cost returns the cost of the best reading, allowing for how well its words go together.
func (s *segmenter) cost(letters []uint8) ngram.Cost {
	cost, last := s.segment(letters)
	var contextGain ngram.Cost
	s.words = s.words[:0]
	for ; last >= s.keep; last = int(s.paths[last].from) {
		p := &s.paths[last]
		if s.words = append(s.words, p.word); p.word != ngram.Unknown {
			contextGain += s.model.Cost(ngram.NoContext, p.word) - (p.cost - s.paths[p.from].cost)
		}
	}
	slices.Reverse(s.words)
	return cost - s.model.Coherence(s.words, contextGain)
}

// segment returns the n-grams' cost of the best reading, whose last path is then s.paths[last].
func (s *segmenter) segment(letters []uint8) (cost ngram.Cost, last int) {
	const behind = 9 * ngram.Bit // the most that a path that is followed may cost over the best at its place
	m, n := s.model, len(letters)
	s.paths = slices.Grow(s.paths[:0], (n+1)*s.keep)[:(n+1)*s.keep]
	for i := range s.paths {
		s.paths[i].cost = Infinite
	}
	s.offer(0, path{context: m.After(ngram.NoContext, ngram.Stop)})
	s.offer(0, path{cost: midSentence, context: ngram.NoContext})
	sources := make([]path, 0, s.keep+2)
	for at, reached := 0, 0; at < n; at++ {
		here := s.paths[at*s.keep:][:s.keep]
		// A place is passed over if some path has gone further for less.
		overtaken := here[0].cost == Infinite
		for further := at + 1; further <= reached && !overtaken; further++ {
			overtaken = s.paths[further*s.keep].cost+2*ngram.Bit < here[0].cost
		}
		if overtaken {
			continue
		}
		sources = sources[:0]
		for i, p := range here {
			if p.cost <= here[0].cost+behind {
				p.from, p.before = int32(at*s.keep+i), ' '
				if p.elides {
					p.before = '\''
				}
				sources = append(sources, p)
			}
		}
		words := len(sources)
		for mark := ngram.Stop; mark <= ngram.Pause && at > 0 && s.keep > 1 && !here[0].elides; mark++ {
			p := sources[0]
			if c := m.Cost(p.context, mark) + droppedMark; c < behind {
				p.cost, p.context = p.cost+c, m.After(p.context, mark)
				sources = append(sources, p)
			}
		}
		reached = max(reached, s.known(letters, at, sources, sources[:words]))
		if s.keep > 1 || reached <= at+3 {
			s.unknown(letters, at, sources[0])
			reached = max(reached, at+1)
		}
	}
	cost = Infinite
	for i, p := range s.paths[n*s.keep:] {
		if p.cost < Infinite {
			if c := p.cost + Either(m.Cost(p.context, ngram.Stop), midSentence); c < cost {
				cost, last = c, n*s.keep+i
			}
		}
	}
	return cost, last
}

// known follows the sources with each word of the lexicon that starts at a place,
// and returns the furthest end. Only those that end in a word can take an ending.
func (s *segmenter) known(letters []uint8, at int, sources, words []path) (reached int) {
	m := s.model
	follow := func(sources []path, end int, w ngram.Word, ending, elides bool) {
		for i := 0; w != ngram.Unknown && i < len(sources); i++ {
			p := sources[i]
			p.cost += inContext(m, p.context, w)
			reached = max(reached, end)
			if p.cost < s.paths[(end+1)*s.keep-1].cost {
				p.word, p.context, p.elides = w, m.After(p.context, w), elides
				if ending {
					p.before = '\''
				}
				s.offer(end, p)
			}
		}
	}
	var word ngram.Prefix
	for end := at + 1; end <= len(letters); end++ {
		if word = m.Extend(word, letters[end-1]); word == 0 {
			break
		}
		follow(sources, end, m.Word(word), false, false)
		follow(sources, end, m.Word(m.Extend(word, s.space)), false, true)
	}
	ending := m.Extend(0, s.space)
	for end := at + 1; at > 0 && ending != 0 && end <= len(letters); end++ {
		ending = m.Extend(ending, letters[end-1])
		follow(words, end, m.Word(ending), true, false)
	}
	return reached
}

// unknown follows p with words that have to be spelt.
func (s *segmenter) unknown(letters []uint8, at int, p path) {
	const longest = 14 // letters; a longer unknown word is taken as two
	m := s.model
	p.cost += m.Cost(p.context, ngram.Unknown) - NewWordBonus
	p.word, p.context, p.elides = ngram.Unknown, m.After(p.context, ngram.Unknown), false
	state := m.Spelling.After(0, s.space)
	for end := at; end < min(len(letters), at+longest); end++ {
		cost, next := m.Spelling.Step(state, letters[end])
		p.cost, state = p.cost+cost, next
		whole := p
		whole.cost += ngram.Cost(m.Spelling.Costs(state)[s.space])
		s.offer(end+1, whole)
	}
}

// offer keeps p if it is among the best at a place, and the best of its context.
func (s *segmenter) offer(at int, p path) {
	paths := s.paths[at*s.keep:][:s.keep]
	i := 0
	for i < len(paths)-1 && paths[i].cost != Infinite && paths[i].context != p.context {
		i++
	}
	if p.cost >= paths[i].cost {
		return
	}
	for ; i > 0 && paths[i-1].cost > p.cost; i-- {
		paths[i] = paths[i-1]
	}
	paths[i] = p
}
