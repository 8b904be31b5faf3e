package ngram

import (
	"slices"
	"sync"
	"sync/atomic"
)

// classes is the number of groups of words that behave alike.
const classes = 256

// spellingOrder is the order of Words.Spelling.
const spellingOrder = MaxOrder

// Words is a word trigram model. It backs off to bigrams, and from those to
// bigrams of word classes. A word that it does not know costs what Unknown
// does, plus its spelling. A model of a large text also has word vectors: see
// [Words.Coherence].
type Words struct {
	*Lexicon
	// Spelling is a letter model of the different words, each once and between two Spaces.
	Spelling *Letters

	packed        *packedWords
	vectorWeights vectorWeights
	checkpoints   []blockPlace            // of one word's block in checkpointEvery
	blocks        []atomic.Pointer[block] // unpacked on first use: a puzzle touches few
}

// A block holds the bigrams and trigrams that start with one word.
type block struct {
	bigrams  followers
	seconds  []Word                      // of the trigrams, in order
	trigrams []atomic.Pointer[followers] // unpacked on first use

	mutex  sync.Mutex
	rest   blockReader
	starts [][2]uint32 // where the followers of each second lie in rest, as far as any was needed
}

// followers lists the words whose costs, in one context, are not those of the
// shorter context plus backoff.
type followers struct {
	words   []Word // in order
	costs   []uint8
	backoff int8
}

// A Context is the last two tokens, made ready for asking about the next.
type Context struct {
	last              Word
	bigrams, trigrams *followers // either may be nil
}

// NoContext is the context of a word that follows nothing known.
var NoContext = Context{last: None}

// contextToken returns the token that stands for w in n-grams: Unknown if w is rare.
func (m *Words) contextToken(w Word) Word {
	if m.Rare(w) {
		return Unknown
	}
	return w
}

// After returns the context that follows c and w.
func (m *Words) After(c Context, w Word) Context {
	w = m.contextToken(w)
	next := Context{last: w, bigrams: &m.block(w).bigrams}
	if c.last != None {
		b := m.block(c.last)
		if i, ok := slices.BinarySearch(b.seconds, w); ok {
			next.trigrams = b.followers(i)
		}
	}
	return next
}

// Cost returns the cost of w in context c.
func (m *Words) Cost(c Context, w Word) (cost Cost) {
	if c.last == None {
		return Cost(m.costs[w])
	}
	if m.Rare(w) {
		cost, w = Cost(m.costs[w])-Cost(m.costs[Unknown]), Unknown
	}
	for _, f := range [...]*followers{c.trigrams, c.bigrams} {
		if f != nil {
			if i, ok := slices.BinarySearch(f.words, w); ok {
				return cost + Cost(f.costs[i])
			}
			cost += Cost(f.backoff)
		}
	}
	return cost + m.packed.classCost(c.last, w)
}

// Spell returns what an Unknown word costs beyond its token.
func (m *Words) Spell(word []uint8) (sum Cost) {
	space := uint8(m.Spelling.size - 1)
	s := m.Spelling.After(0, space)
	for _, letter := range word {
		if letter != space {
			cost, next := m.Spelling.Step(s, letter)
			sum, s = sum+cost, next
		}
	}
	return sum + Cost(m.Spelling.Costs(s)[space])
}

// packedWords is a word model as a file holds it. The sections from class to
// lengths have an entry for each common word.
type packedWords struct {
	lexicon     packedLexicon
	spelling    packedLetters
	transitions []byte // the cost of each class after each class
	class       []byte
	inClass     []byte // a word's cost within its class
	lengths     []byte // two varints: the size of the word's block in ids, and in costs
	ids         []byte // varints: counts, and gaps between words' numbers
	costs       []byte // back-offs, signed, and costs
	vectors     packedVectors
}

func (p *packedWords) sections() []*[]byte {
	return append(p.spelling.sections(), &p.lexicon.spellings, &p.lexicon.kinds, &p.lexicon.costs,
		&p.transitions, &p.class, &p.inClass, &p.lengths, &p.ids, &p.costs, &p.lexicon.lists, &p.vectors.weights, &p.vectors.rows)
}

func (p *packedWords) classCost(last, w Word) Cost {
	return Cost(p.transitions[int(p.class[last])*classes+int(p.class[w])]) + Cost(p.inClass[w])
}

func (p *packedWords) valid(size int) bool {
	common := p.lexicon.commonTokens()
	return p.spelling.valid() && p.lexicon.valid(size) && p.vectors.valid() &&
		len(p.transitions) == classes*classes && len(p.class) == common && len(p.inClass) == common
}

func (p *packedWords) unpack(size int) *Words {
	m := &Words{packed: p, vectorWeights: p.vectors.unpackWeights(), blocks: make([]atomic.Pointer[block], len(p.class))}
	var parts sync.WaitGroup
	parts.Go(func() {
		m.Spelling = p.spelling.unpack(spellingOrder, size, true)
		var at blockPlace
		for w := 0; w < len(m.blocks); w += checkpointEvery {
			m.checkpoints = append(m.checkpoints, at)
			at = p.skipBlocks(at, checkpointEvery)
		}
		go m.unpackFirstBlocks()
	})
	m.Lexicon = p.lexicon.unpack(size)
	parts.Wait()
	return m
}

// unpackFirstBlocks unpacks the blocks of the commonest tokens. They are the largest, and nearly every text needs them.
func (m *Words) unpackFirstBlocks() {
	const commonest = 24
	for w := range Word(min(commonest, len(m.blocks))) {
		m.block(w)
	}
}

// A blockPlace is where a block starts in three of packedWords' sections.
type blockPlace struct{ lengths, ids, costs int }

// skipBlocks returns the place n blocks further on, where n is at most checkpointEvery.
func (p *packedWords) skipBlocks(at blockPlace, n int) blockPlace {
	lengths := cursor(p.lengths[at.lengths:])
	var sums [1 + 2*checkpointEvery]Word
	lengths.runningSums(sums[1 : 1+2*n])
	ids, costs := uint64(at.ids), uint64(at.costs)
	for i := 0; i < 2*n; i += 2 {
		ids, costs = ids+uint64(uint32(sums[i+1]-sums[i])), costs+uint64(uint32(sums[i+2]-sums[i+1]))
	}
	return blockPlace{len(p.lengths) - len(lengths), int(min(ids, uint64(len(p.ids)))), int(min(costs, uint64(len(p.costs))))}
}

func (m *Words) block(w Word) *block {
	if b := m.blocks[w].Load(); b != nil {
		return b
	}
	from := m.packed.skipBlocks(m.checkpoints[w/checkpointEvery], int(w%checkpointEvery))
	to := m.packed.skipBlocks(from, 1)
	r := blockReader{ids: m.packed.ids[from.ids:to.ids], costs: m.packed.costs[from.costs:to.costs]}
	b := &block{bigrams: r.followers(), seconds: r.list()}
	b.rest, b.starts, b.trigrams = r, make([][2]uint32, 1, len(b.seconds)+1), make([]atomic.Pointer[followers], len(b.seconds))
	return storeOnce(&m.blocks[w], b)
}

// followers returns the third words of the trigrams that start with the block's word and seconds[i].
func (b *block) followers(i int) *followers {
	if f := b.trigrams[i].Load(); f != nil {
		return f
	}
	r := b.reader(i)
	return storeOnce(&b.trigrams[i], new(r.followers()))
}

// reader returns a reader at the followers of seconds[i].
func (b *block) reader(i int) blockReader {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	start := b.starts[min(i, len(b.starts)-1)]
	r := blockReader{ids: b.rest.ids[start[0]:], costs: b.rest.costs[start[1]:]}
	for len(b.starts) <= i {
		r.skipFollowers()
		b.starts = append(b.starts, [2]uint32{uint32(len(b.rest.ids) - len(r.ids)), uint32(len(b.rest.costs) - len(r.costs))})
	}
	return r
}

// storeOnce returns whichever value was stored first. Contexts are compared by address, so all callers must get the same.
func storeOnce[T any](stored *atomic.Pointer[T], value *T) *T {
	stored.CompareAndSwap(nil, value)
	return stored.Load()
}

type blockReader struct{ ids, costs cursor }

// length reads the length of a list. Each word takes at least a byte of ids and one
// of costs, so a damaged file cannot ask for more than those hold.
func (r *blockReader) length() uint64 {
	return min(r.ids.number(), uint64(len(r.costs)), uint64(len(r.ids)))
}

// list reads words in order.
func (r *blockReader) list() []Word {
	words := make([]Word, r.length())
	r.ids.runningSums(words)
	return words
}

func (r *blockReader) followers() followers {
	f := followers{backoff: int8(r.costs.byte()), words: r.list()}
	f.costs = r.costs.take(uint64(len(f.words)))
	return f
}

func (r *blockReader) skipFollowers() {
	r.costs.byte()
	n := r.length()
	r.ids.takeNumbers(int(n))
	r.costs.take(n)
}
