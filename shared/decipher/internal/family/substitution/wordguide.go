package substitution

import (
	"math/bits"
	"slices"
	"sync"

	"lmcipher/shared/decipher/internal/score"
	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
)

// A wordGuide scores each different word of the puzzle by the probability of all
// the words that it could still be: those of the lexicon, and any other spelling.
// A key's state is a node for each word, in a tree that splits the word's
// candidates by one symbol after another. The trees grow only where the beam goes.
type wordGuide struct {
	symbols []int32
	levels  [][]use
	lists   []ngram.List // for each word
	members [][]member   // for each word; each of its nodes owns a range
	roots   []int32
	nodes   []candidates
	steps   []step   // a row for each node that has been split
	scratch []member // for split
	// spelt is the cost of each letter in a word outside the lexicon.
	spelt []ngram.Cost
}

// A member is a word of the lexicon that a cipher word could be.
type member struct {
	index       int32 // in the cipher word's list
	probability float32
}

// A use is a word that holds a level's symbol.
type use struct{ word, place, times int32 }

// candidates is a node: the words of the lexicon that a cipher word could still be.
type candidates struct {
	from, to int32      // a range of members
	steps    int32      // where its row starts, or -1
	cost     ngram.Cost // of the candidates and other spellings together
	other    ngram.Cost // of other spellings
}

// A step is what a letter costs a word, and the node that it leads to.
type step struct {
	cost ngram.Cost
	node int32
}

// notInLexicon is the node of a word that is no longer in the lexicon.
const notInLexicon = -1

// A word outside the lexicon costs lengthCost for its length, and repeatCost for
// each letter that matches an earlier one.
const lengthCost, repeatCost = 3 * ngram.Bit, 3 * ngram.Bit

func newWordGuide(c *score.Scorer, tokens []score.Token, m *ngram.Words) *wordGuide {
	g := new(wordGuide)
	for _, cost := range m.Spelling.Costs(0)[:c.Space] {
		g.spelt = append(g.spelt, ngram.Cost(cost)*85/100) // a letter costs less in context than alone
	}
	var words [][]int32
	for _, p := range tokens {
		if len(p.Symbols) > 0 && !p.Repeated {
			words = append(words, p.Symbols)
		}
	}
	g.members, g.nodes = make([][]member, len(words)), make([]candidates, len(words))
	var roots sync.WaitGroup
	for w, word := range words {
		g.lists, g.roots = append(g.lists, m.OfLength(len(word))), append(g.roots, int32(w))
		roots.Go(func() { g.nodes[w], g.members[w] = newRoot(c, word, m) })
	}
	roots.Wait()
	g.symbols = wordOrder(c.Free, words)
	for _, symbol := range g.symbols {
		var uses []use
		for w, word := range words {
			if place := slices.Index(word, symbol); place >= 0 {
				times := 0
				for _, s := range word {
					if s == symbol {
						times++
					}
				}
				uses = append(uses, use{int32(w), int32(place), int32(times)})
			}
		}
		g.levels = append(g.levels, uses)
	}
	return g
}

// newRoot starts a word's tree, with the lexicon's words that repeat letters in the same pattern.
func newRoot(c *score.Scorer, word []int32, m *ngram.Words) (root candidates, members []member) {
	list, shape := m.OfLength(len(word)), newPattern(c, word)
	fitting, n := shape.among(list)
	members = make([]member, 0, n)
	var mass float64
	for block, set := range fitting {
		for ; set != 0; set &= set - 1 {
			i := 64*block + bits.TrailingZeros64(set)
			p := score.Probability(m.Cost(ngram.NoContext, list.Words[i]))
			members, mass = append(members, member{int32(i), float32(p)}), mass+p
		}
	}
	other := m.Cost(ngram.NoContext, ngram.Unknown) - score.NewWordBonus + lengthCost + ngram.Cost(len(shape.repeats))*repeatCost
	return candidates{to: int32(n), steps: -1, cost: score.Either(ngram.CostOf(mass), other), other: other}, members
}

func (g *wordGuide) spelling(u use, letter int) ngram.Cost {
	return u.times*g.spelt[letter] - (u.times-1)*repeatCost
}

// split sorts a node's candidates by their letter at one place, and makes its row.
func (g *wordGuide) split(node int32, u use) {
	parent, list, members := g.nodes[node], g.lists[u.word], g.members[u.word]
	g.scratch = append(g.scratch[:0], members[parent.from:parent.to]...)
	var next [64]int32
	var mass [64]float64
	for _, m := range g.scratch {
		letter := list.Spelling(int(m.index))[u.place] & 63
		next[letter], mass[letter] = next[letter]+1, mass[letter]+float64(m.probability)
	}
	g.nodes[node].steps = int32(len(g.steps))
	from := parent.from
	for letter := range g.spelt {
		other, n := parent.other+g.spelling(u, letter), next[letter]
		s := step{other - parent.cost, notInLexicon}
		if n > 0 {
			child := candidates{from, from + n, -1, score.Either(ngram.CostOf(mass[letter]), other), other}
			s = step{child.cost - parent.cost, int32(len(g.nodes))}
			g.nodes = append(g.nodes, child)
		}
		g.steps = append(g.steps, s)
		next[letter] = from
		from += n
	}
	for _, m := range g.scratch {
		at := &next[list.Spelling(int(m.index))[u.place]&63]
		members[*at] = m
		*at++
	}
}

func (g *wordGuide) order() []int32 { return g.symbols }
func (g *wordGuide) start() []int32 { return slices.Clone(g.roots) }

// threads is 1, since extend grows the words' trees.
func (g *wordGuide) threads() kernel.Threads { return 1 }

func (g *wordGuide) extend(level int, _ []uint8, state []int32, set uint64, costs *[64]ngram.Cost, _ ngram.Cost) uint64 {
	for _, u := range g.levels[level] {
		node := state[u.word]
		if node == notInLexicon {
			for left := set; left != 0; left &= left - 1 {
				letter := bits.TrailingZeros64(left)
				costs[letter&63] += g.spelling(u, letter)
			}
			continue
		}
		if g.nodes[node].steps < 0 {
			g.split(node, u)
		}
		for letter, s := range g.steps[g.nodes[node].steps:][:len(g.spelt)] {
			costs[letter&63] += s.cost
		}
	}
	return set
}

func (g *wordGuide) advance(level int, state []int32, letter uint8) {
	for _, u := range g.levels[level] {
		if node := state[u.word]; node != notInLexicon {
			state[u.word] = g.steps[g.nodes[node].steps+int32(letter)].node
		}
	}
}

// wordOrder returns the order in which the beam takes the symbols. Each next one is the
// commonest, where an occurrence counts up to four times as its word becomes known.
func wordOrder(free int, words [][]int32) (order []int32) {
	known := make([]bool, free)
	for range free {
		gains := make([]int, free)
		for _, word := range words {
			seen := 0
			for _, s := range word {
				if int(s) >= free || known[s] {
					seen++
				}
			}
			for _, s := range word {
				if int(s) < free && !known[s] {
					gains[s] += 10 + 30*seen/len(word)
				}
			}
		}
		symbol := int32(slices.Index(gains, slices.Max(gains)))
		order, known[symbol] = append(order, symbol), true
	}
	return order
}
