package substitution

import (
	"math/bits"
	"slices"

	"lmcipher/shared/decipher/internal/score"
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
	roots   []int32
	nodes   []candidates
	members []int32   // indices into lists; each node owns a range
	weights []float32 // beside members
	steps   []step    // a row for each node that has been split
	// spelt is the cost of each letter in a word outside the lexicon.
	spelt []ngram.Cost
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
	const usualMembers = 1 << 16
	g := &wordGuide{members: make([]int32, 0, usualMembers), weights: make([]float32, 0, usualMembers)}
	for _, cost := range m.Spelling.Costs(0)[:c.Space] {
		g.spelt = append(g.spelt, ngram.Cost(cost)*85/100) // a letter costs less in context than alone
	}
	var words [][]int32
	for _, p := range tokens {
		if len(p.Symbols) > 0 && !p.Repeated {
			words = append(words, p.Symbols)
			g.addRoot(c, p.Symbols, m)
		}
	}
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

// addRoot starts a word's tree, with the lexicon's words that repeat letters in the same pattern.
func (g *wordGuide) addRoot(c *score.Scorer, word []int32, m *ngram.Words) {
	list := m.OfLength(len(word))
	root := candidates{from: int32(len(g.members)), steps: -1, other: m.Cost(ngram.NoContext, ngram.Unknown) - score.NewWordBonus + lengthCost}
	shape := newPattern(c, word)
	root.other += ngram.Cost(len(shape.repeats)) * repeatCost
	var mass float64
	for i, w := range list.Words {
		if shape.fits(list.Spelling(i)) {
			p := score.Probability(m.Cost(ngram.NoContext, w))
			g.members = append(g.members, int32(i))
			g.weights = append(g.weights, float32(p))
			mass += p
		}
	}
	root.to, root.cost = int32(len(g.members)), score.Either(ngram.CostOf(mass), root.other)
	g.lists = append(g.lists, list)
	g.roots = append(g.roots, int32(len(g.nodes)))
	g.nodes = append(g.nodes, root)
}

func (g *wordGuide) spelling(u use, letter int) ngram.Cost {
	return u.times*g.spelt[letter] - (u.times-1)*repeatCost
}

// split sorts a node's candidates by their letter at one place, and makes its row.
func (g *wordGuide) split(node int32, u use) {
	parent, list := g.nodes[node], g.lists[u.word]
	members, weights := slices.Clone(g.members[parent.from:parent.to]), slices.Clone(g.weights[parent.from:parent.to])
	var next [64]int32
	var mass [64]float64
	for i, member := range members {
		letter := list.Spelling(int(member))[u.place] & 63
		next[letter], mass[letter] = next[letter]+1, mass[letter]+float64(weights[i])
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
	for i, member := range members {
		at := &next[list.Spelling(int(member))[u.place]&63]
		g.members[*at], g.weights[*at] = member, weights[i]
		*at++
	}
}

func (g *wordGuide) order() []int32 { return g.symbols }
func (g *wordGuide) start() []int32 { return slices.Clone(g.roots) }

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
