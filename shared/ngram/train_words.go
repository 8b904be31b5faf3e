package ngram

import (
	"encoding/binary"
	"math"
	"slices"
)

// rareCount is the most times that a word is seen and still counted as Unknown
// in contexts. That teaches the model where new words turn up.
const rareCount = 2

// A trainedBlock is a block before it is packed.
type trainedBlock struct {
	bigrams  followers
	seconds  []Word
	trigrams []followers
}

// trainWords trains the word n-grams. numbers and common are from trainLexicon.
func trainWords(p *packedWords, c *corpus, numbers []Word, common Word, prune float64) {
	var t counter
	key := uint64(Stop)<<wordBits | uint64(Stop)
	for i, w := range c.tokens {
		key = (key<<wordBits | uint64(numbers[w])) & (1<<(3*wordBits) - 1)
		t.add(gram{key, 1, float64(c.weights[i])})
	}
	trigrams := t.sorted()
	// An n-gram has the weight of its last word, so these are not sums over prefixes.
	t = counter{}
	for _, g := range trigrams {
		g.key %= 1 << (2 * wordBits)
		t.add(g)
	}
	bigrams := t.sorted()
	trainClasses(p, bigrams, common)

	blocks := make([]trainedBlock, common)
	for sum, seen := range contexts(bigrams, wordBits) {
		last := Word(sum.key)
		blocks[last].bigrams = smoothWords(sum.weight, seen, prune*pruneBigrams, func(w Word) Cost { return p.classCost(last, w) })
	}
	model := &Words{Lexicon: &Lexicon{common: common}, packed: p}
	for sum, seen := range contexts(trigrams, wordBits) {
		b, last := &blocks[sum.key>>wordBits], Word(sum.key%maxTypes)
		shorter := Context{last: last, bigrams: &blocks[last].bigrams}
		if f := smoothWords(sum.weight, seen, prune*pruneTrigrams, func(w Word) Cost { return model.Cost(shorter, w) }); len(f.words) > 0 {
			b.seconds = append(b.seconds, last)
			b.trigrams = append(b.trigrams, f)
		}
	}
	for _, b := range blocks {
		p.appendBlock(b)
	}
}

// trainLexicon returns, for each of the corpus's words, the token whose
// contexts it counts toward, and the number of such tokens.
func trainLexicon(p *packedLexicon, c *corpus) (numbers []Word, common Word) {
	types, spellings := map[string]*wordType{}, []string{}
	unknown := 1.0
	for w := firstWord; int(w) < len(c.types); w++ {
		t := &c.types[w]
		if t.count <= rareCount {
			unknown += t.weight
		}
		if len(t.spelling) <= MaxWordLength {
			types[t.spelling] = t
			spellings = append(spellings, t.spelling)
		}
	}
	n := float64(len(c.tokens) + 1)
	p.costs = []byte{byteCost(unknown / n)}
	for _, t := range c.types[Stop:firstWord] {
		p.costs = append(p.costs, byteCost(max(t.weight, 0.1)/n))
	}
	var nodes []string
	p.spellings, nodes = packTrie(spellings)
	p.kinds = make([]byte, len(nodes))
	for i, spelling := range nodes {
		if t := types[spelling]; t != nil {
			p.kinds[i] = commonKind + uint8(t.shape())
			if t.count <= rareCount {
				p.kinds[i] = rareKind + uint8(t.shape())
			}
			// Half a count is taken off, as the counts of rare words overstate their probability.
			p.costs = append(p.costs, byteCost(t.weight*(1-0.5/float64(t.count))/n))
		}
	}

	size := int(c.space) + 1
	p.lists = p.spellOut(size)

	model := &Words{Lexicon: p.unpack(size)}
	numbers = make([]Word, len(c.types))
	for w, t := range c.types {
		numbers[w] = Word(w)
		if Word(w) >= firstWord {
			numbers[w] = model.contextToken(model.Find([]byte(t.spelling)))
		}
	}
	return numbers, model.common
}

// costStep is the step, half a bit, to which n-grams' costs are rounded so that the file compresses.
const costStep = Bit / 2

// smoothWords mixes the n words seen in a context with the lower order,
// and keeps those that differ enough from it.
func smoothWords(n float64, seen []gram, minGain float64, lower func(Word) Cost) (f followers) {
	var freed float64
	for _, g := range seen {
		_, lent := discounted(g)
		freed += lent
	}
	left, lowerLeft := 1.0, 1.0
	for _, g := range seen {
		w := Word(g.key % maxTypes)
		q := math.Exp2(-float64(lower(w)) / Bit)
		own, _ := discounted(g)
		if p := (own + freed*q) / n; likelihoodGain(n, p, q) > minGain {
			f.words, f.costs = append(f.words, w), append(f.costs, uint8(min(int(byteCost(p))+costStep/2, math.MaxUint8)/costStep*costStep))
			left, lowerLeft = left-p, lowerLeft-q
		}
	}
	// What is left can never be less than the discounts' share, whatever the rounding.
	f.backoff = min(backoffCost(left, lowerLeft), backoffCost(freed, n))
	// With under 5% of the lower order's mass left, rounding dominates the ratio, so it may not raise any word.
	if lowerLeft < 0.05 {
		f.backoff = max(f.backoff, 0)
	}
	return f
}

// appendBlock writes what Words.block reads.
func (p *packedWords) appendBlock(b trainedBlock) {
	ids, costs := len(p.ids), len(p.costs)
	list := func(words []Word) {
		p.ids = binary.AppendUvarint(p.ids, uint64(len(words)))
		var last Word
		for _, w := range words {
			p.ids, last = binary.AppendUvarint(p.ids, uint64(w-last)), w
		}
	}
	for i, f := range slices.Insert(b.trigrams, 0, b.bigrams) {
		p.costs = append(append(p.costs, byte(f.backoff)), f.costs...)
		list(f.words)
		if i == 0 {
			list(b.seconds)
		}
	}
	p.lengths = binary.AppendUvarint(p.lengths, uint64(len(p.ids)-ids))
	p.lengths = binary.AppendUvarint(p.lengths, uint64(len(p.costs)-costs))
}
