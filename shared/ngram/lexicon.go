package ngram

import (
	"bytes"
	"slices"
	"sync"
)

// A Lexicon lists a model's words, commonest first. In their spellings the
// alphabet's Space stands for the apostrophe.
type Lexicon struct {
	prefixes *trie   // a node's link is its word, or Unknown
	common   Word    // words from here on were too rare to learn contexts for
	costs    []uint8 // of each word without context
	shapes   []Shape
	lists    []List

	kinds []byte // as in packedLexicon
	// words is in the order of the file's trie, and before says how many come before each checkpoint.
	words  []Word
	before []int32
}

// A Prefix is the start of some words of a lexicon. The zero Prefix is empty.
// The others' values mean nothing, and may differ from run to run.
type Prefix int32

// Extend returns p with a letter added, or 0 if no word starts so.
func (x *Lexicon) Extend(p Prefix, letter uint8) Prefix {
	nodes := x.prefixes.nodes
	next := nodes[p].child(letter)
	if nodes[next].isPacked() {
		x.prefixes.unpack(next, x.wordAt)
	}
	return Prefix(next)
}

// wordAt returns the word of the node at a place in the file's trie, or Unknown.
func (x *Lexicon) wordAt(place int) int32 {
	if x.kinds[place] == 0 {
		return int32(Unknown)
	}
	return int32(x.words[x.wordsBefore(place)])
}

func (x *Lexicon) wordsBefore(place int) int {
	n := int(x.before[place/checkpointEvery])
	for _, kind := range x.kinds[place-place%checkpointEvery : place] {
		n += isWord(kind)
	}
	return n
}

// Word returns the word that p spells, or Unknown.
func (x *Lexicon) Word(p Prefix) Word { return Word(x.prefixes.nodes[p].link) }

// Find returns the word with this spelling, or Unknown.
func (x *Lexicon) Find(spelling []uint8) Word {
	var p Prefix
	for _, letter := range spelling {
		if p = x.Extend(p, letter); p == 0 {
			break
		}
	}
	return x.Word(p)
}

// Len returns the number of words and other tokens.
func (x *Lexicon) Len() int { return len(x.costs) }

// Rare reports whether w was seen too seldom to have contexts of its own.
func (x *Lexicon) Rare(w Word) bool { return w >= x.common }

// FirstRare returns the lowest number of a word that is [Lexicon.Rare].
func (x *Lexicon) FirstRare() Word { return x.common }

// Shape returns the way in which w is usually capitalised inside a sentence.
func (x *Lexicon) Shape(w Word) Shape { return x.shapes[w] }

// A List is all the words of one length, in alphabetical order.
type List struct {
	Words   []Word
	length  int
	letters []uint8
}

// Spelling returns the letters of Words[i].
func (l List) Spelling(i int) []uint8 { return l.letters[i*l.length : (i+1)*l.length] }

// OfLength returns the words of n letters.
func (x *Lexicon) OfLength(n int) List {
	if n < len(x.lists) {
		return x.lists[n]
	}
	return List{}
}

// packedLexicon is a lexicon as a file holds it. The words' numbers are not
// stored: common words come before rare ones, and then lower costs before higher.
type packedLexicon struct {
	spellings []byte // a trie
	kinds     []byte // for each node: 0 for no word, or the word's kind
	costs     []byte // of the tokens before firstWord, then of each word in the trie's order
	// lists has the letters of each word in that order. It repeats the trie, since
	// spelling the words out would take much of a short solve. Format 1 lacks it.
	lists []byte
}

// A word's kind is its Shape plus one of these.
const commonKind, rareKind = 1, 1 + uint8(shapes)

// isWord returns 1 for a word's kind and 0 for none, with no branch.
func isWord(kind byte) int { return (int(kind) + 7) >> 3 }

// commonTokens returns the number of the first rare word. Only the rare kinds have rareKind's one bit.
func (p *packedLexicon) commonTokens() int { return len(p.costs) - countBits(p.kinds, rareKind) }

func (p *packedLexicon) valid(size int) bool {
	levels := trieLevels(p.spellings, MaxWordLength)
	if levels == nil || len(p.kinds) != len(p.spellings) || p.kinds[0] != 0 || !allBelow(p.kinds, int(rareKind)+int(shapes)) {
		return false
	}
	tokens, letters := int(firstWord), 0
	for length := range levels[1:] {
		kinds := p.kinds[levels[length]:levels[length+1]]
		words := len(kinds) - bytes.Count(kinds, []byte{0})
		tokens, letters = tokens+words, letters+words*length
	}
	return len(p.costs) == tokens && (len(p.lists) == letters || len(p.lists) == 0) && allBelow(p.lists, size)
}

// spellOut returns what lists should be.
func (p *packedLexicon) spellOut(size int) (lists []byte) {
	levels := trieLevels(p.spellings, MaxWordLength)
	var parents []byte // the spellings of the nodes with children, on the level above
	for length := 1; length+1 < len(levels); length++ {
		var next []byte
		for place := levels[length]; place < levels[length+1]; place++ {
			node := p.spellings[place]
			letter := min(node%lastChild, byte(size-1))
			if p.kinds[place] != 0 {
				lists = append(append(lists, parents[:length-1]...), letter)
			}
			if node&hasChildren != 0 {
				next = append(append(next, parents[:length-1]...), letter)
			}
			if node&lastChild != 0 {
				parents = parents[length-1:]
			}
		}
		parents = next
	}
	return lists
}

func (p *packedLexicon) unpack(size int) *Lexicon {
	x := &Lexicon{
		kinds: p.kinds, before: make([]int32, 0, len(p.kinds)/checkpointEvery+2),
		costs: make([]uint8, len(p.costs)), shapes: make([]Shape, len(p.costs)),
	}
	var levels []int
	var indexing sync.WaitGroup
	indexing.Go(func() { x.prefixes, levels = newTrie(p.spellings, size), trieLevels(p.spellings, MaxWordLength) })
	// The kinds of the nodes that are words, gathered without a branch.
	kinds, n := make([]byte, len(p.costs)), 0
	for nodes := range slices.Chunk(p.kinds, checkpointEvery) {
		x.before = append(x.before, int32(n))
		for _, kind := range nodes {
			kinds[n] = kind
			n += isWord(kind)
		}
	}
	x.before = append(x.before, int32(n))
	x.number(kinds[:n], p.costs)
	indexing.Wait()

	letters := cursor(p.lists)
	if len(letters) == 0 {
		letters = p.spellOut(size)
	}
	for length := range levels[1:] {
		words := x.words[x.wordsBefore(levels[length]):x.wordsBefore(levels[length+1])]
		x.lists = append(x.lists, List{slices.Clip(words), length, letters.take(uint64(len(words) * length))})
	}
	x.prefixes.unpack(0, x.wordAt)
	return x
}

// number gives the words their numbers, by a counting sort. A word's rank is its cost, plus 256 if it is rare.
func (x *Lexicon) number(kinds, costs []byte) {
	copy(x.costs, costs[:firstWord])
	costs = costs[firstWord:]
	var next [2*256 + 1]Word
	rank := func(i int) int { return int(kinds[i]/rareKind)<<8 | int(costs[i]) }
	for i := range kinds {
		next[rank(i)+1]++
	}
	next[0] = firstWord
	for r := range next[1:] {
		next[r+1] += next[r]
	}
	x.common, x.words = next[256], make([]Word, len(kinds))
	for i, kind := range kinds {
		w := &next[rank(i)]
		x.words[i], x.costs[*w], x.shapes[*w] = *w, costs[i], Shape(kind-commonKind)%shapes
		*w++
	}
}
