package ngram

import (
	"encoding/binary"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

// Letters is a letter n-gram model. It holds every order up to its own. Each is
// estimated from its own counts, so a shorter context gives a true model of that
// order, unlike the lower orders of Kneser-Ney smoothing.
type Letters struct {
	order, size int
	spaced      bool
	contexts    *trie   // a context's link is its longest suffix that is also one
	costs       []uint8 // a row of size costs for each context

	packed *packedLetters
	rows   []rowReader // for the context at each checkpoint
}

// A State is what a model remembers of the letters so far. The zero State is no context.
// The others' values mean nothing, and may differ from run to run.
type State int32

// Order returns the length of the longest n-gram.
func (l *Letters) Order() int { return l.order }

// Size returns the number of letters, counting the space if the model has one.
func (l *Letters) Size() int { return l.size }

// Costs returns the cost of each letter after s. The caller must not change it.
func (l *Letters) Costs(s State) []uint8 {
	i := int(s) * l.size
	return l.costs[i : i+l.size]
}

// Step returns the cost of letter after s, and the state that follows.
func (l *Letters) Step(s State, letter uint8) (Cost, State) {
	return Cost(l.costs[int(s)*l.size+int(letter)]), l.After(s, letter)
}

// After returns the state that follows s and letter.
func (l *Letters) After(s State, letter uint8) State {
	for nodes := l.contexts.nodes; ; {
		b := &nodes[s]
		if next := b.child(letter); next != 0 || s == 0 {
			if nodes[next].isPacked() {
				l.unpackContext(State(next), s, letter)
			}
			return State(next)
		}
		s = State(b.link)
	}
}

func (l *Letters) state(context []uint8) (s State) {
	for _, letter := range context {
		s = l.After(s, letter)
	}
	return s
}

// totalProbability returns the sum of a row's probabilities, which rounding leaves near 1.
func totalProbability(costs []uint8) (sum float64) {
	for _, c := range costs {
		sum += probability[c]
	}
	return sum
}

// Next returns the probability of each letter after context. For a lower order
// than the model's, give only the last order-1 letters.
func (l *Letters) Next(context []uint8) []float64 {
	costs := l.Costs(l.state(context))
	p, sum := make([]float64, l.size), totalProbability(costs)
	for i, c := range costs {
		p[i] = probability[c] / sum
	}
	return p
}

// Bits returns -log2 of the probability of text at the given order. With
// spaces, the word break is the start and end symbol: the first letter follows
// one, and another follows the last. Without spaces there is neither.
func (l *Letters) Bits(text []uint8, order int) (sum float64) {
	first := 0
	if l.spaced {
		space := uint8(l.size - 1)
		text = slices.Concat([]uint8{space}, text, []uint8{space})
		first = 1
	}
	for i := first; i < len(text); i++ {
		costs := l.Costs(l.state(text[max(0, i+1-order):i]))
		sum += float64(costs[text[i]])/Bit + math.Log2(totalProbability(costs))
	}
	return sum
}

// Sample returns n letters drawn at the given order, from the start of a word.
func (l *Letters) Sample(r *rand.Rand, order, n int) []uint8 {
	var text []uint8
	if l.spaced {
		text = append(text, uint8(l.size-1))
	}
	start := len(text)
	for range n {
		text = append(text, uint8(draw(r, l.Next(text[max(0, len(text)+1-order):]))))
	}
	return text[start:]
}

// draw picks an index in proportion to its weight.
func draw(r *rand.Rand, weights []float64) int {
	var left float64
	for _, w := range weights {
		left += w
	}
	left *= r.Float64()
	for i, w := range weights {
		left -= w
		if left < 0 {
			return i
		}
	}
	return len(weights) - 1
}

// packedLetters is a letter model as a file holds it. A context's row is its
// suffix's row plus a back-off cost, but for the letters in its set.
type packedLetters struct {
	contexts []byte // a trie
	backoffs []byte // signed, one for each context
	sets     []byte // a varint for each context, with a bit for each letter
	costs    []byte // of the letters in the sets
}

func (p *packedLetters) sections() []*[]byte {
	return []*[]byte{&p.contexts, &p.backoffs, &p.sets, &p.costs}
}

func (p *packedLetters) valid() bool {
	return trieLevels(p.contexts, MaxOrder-1) != nil && len(p.backoffs) == len(p.contexts)
}

// backOff sets row to lower plus the back-off cost, within the range of a byte.
// It adds eight bytes at a time unless one overflows.
func backOff(row, lower []uint8, backoff int8) {
	if len(lower) >= 8 {
		// Subtracting is adding to the complement. A byte overflows if it loses its top bit.
		flip, add := uint64(int64(backoff)>>7), eachByte*uint64(max(int(backoff), -int(backoff)))
		var lost uint64
		for i := 0; i < len(lower); i += 8 {
			at := min(i, len(lower)-8)
			x := binary.LittleEndian.Uint64(lower[at:at+8]) ^ flip
			binary.LittleEndian.PutUint64(row[at:at+8], (x+add)^flip)
			lost |= x &^ (x + add)
		}
		if lost&(eachByte*0x80) == 0 {
			return
		}
	}
	for i, c := range lower {
		row[i] = uint8(min(max(int(c)+int(backoff), 0), math.MaxUint8))
	}
}

// A rowReader is at the start of one context's entries in packedLetters' sets and costs.
type rowReader struct{ sets, costs int32 }

// skip returns the reader of the context n further on.
func (p *packedLetters) skip(r rowReader, n int) rowReader {
	sets := cursor(p.sets[r.sets:])
	skipped := sets.takeNumbers(n)
	return rowReader{r.sets + int32(len(skipped)), int32(min(int(r.costs)+countBits(skipped, continues-1), len(p.costs)))}
}

func (p *packedLetters) unpack(order, size int, spaced bool) *Letters {
	l := &Letters{
		order: order, size: size, spaced: spaced, contexts: newTrie(p.contexts, size), costs: make([]uint8, len(p.contexts)*size),
		packed: p, rows: make([]rowReader, len(p.contexts)/checkpointEvery+1),
	}
	for i := range l.rows[1:] {
		l.rows[i+1] = p.skip(l.rows[i], checkpointEvery)
	}
	l.unpackContext(0, 0, 0)
	return l
}

// unpackContext makes ready the context s, which is parent and then letter.
func (l *Letters) unpackContext(s, parent State, letter uint8) {
	var suffix State
	if parent != 0 {
		suffix = l.After(State(l.contexts.nodes[parent].link), letter)
	}
	l.contexts.unpack(int32(s), func(place int) int32 {
		p, row := l.packed, l.Costs(s)
		backOff(row, l.Costs(suffix), int8(p.backoffs[place]))
		r := p.skip(l.rows[place/checkpointEvery], place%checkpointEvery)
		sets, costs := cursor(p.sets[r.sets:]), cursor(p.costs[r.costs:])
		set := sets.number() & l.contexts.alphabet
		for _, cost := range costs.take(uint64(bits.OnesCount64(set))) {
			row[bits.TrailingZeros64(set)], set = cost, set&(set-1)
		}
		return int32(suffix)
	})
}
