package ngram

import (
	"bytes"
	"math/bits"
	"sync"
)

// A Lexicon lists a model's words, commonest first. In their spellings the
// alphabet's Space stands for the apostrophe.
type Lexicon struct {
	trie           // a node's link is its word, or Unknown
	common Word    // words from here on were too rare to learn contexts for
	costs  []uint8 // of each word without context
	shapes []Shape
	lists  func() []List
}

// A Prefix is the start of some words of a lexicon. The zero Prefix is empty.
type Prefix int32

// Extend returns p with a letter added, or 0 if no word starts so.
func (x *Lexicon) Extend(p Prefix, letter uint8) Prefix { return Prefix(x.nodes[p].child(letter)) }

// Word returns the word that p spells, or Unknown.
func (x *Lexicon) Word(p Prefix) Word { return Word(x.nodes[p].link) }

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
	if lists := x.lists(); n < len(lists) {
		return lists[n]
	}
	return List{}
}

// listByLength returns the words of each length. It walks the trie depth first,
// which meets them in alphabetical order.
func (x *Lexicon) listByLength() []List {
	lists := []List{{}}
	for lo, hi := int32(1), x.nodes[0].end(); lo < hi; lo, hi = hi, x.nodes[hi-1].end() {
		words := 0
		for _, b := range x.nodes[lo:hi] {
			words += int(min(b.link, 1))
		}
		lists = append(lists, List{make([]Word, 0, words), len(lists), make([]uint8, 0, words*len(lists))})
	}
	var spelling [MaxWordLength]uint8
	var walk func(b *trieNode, n int)
	walk = func(b *trieNode, n int) {
		for set, child := b.letters, b.first; set != 0; set, child = set&(set-1), child+1 {
			spelling[n] = uint8(bits.TrailingZeros64(set))
			if w, l := x.Word(Prefix(child)), &lists[n+1]; w != Unknown {
				l.Words = append(l.Words, w)
				l.letters = append(l.letters, spelling[:n+1]...)
			}
			walk(&x.nodes[child], n+1)
		}
	}
	walk(&x.nodes[0], 0)
	return lists
}

// packedLexicon is a lexicon as a file holds it. The words' numbers are not
// stored: common words come before rare ones, and then lower costs before higher.
type packedLexicon struct {
	spellings []byte // a trie
	kinds     []byte // for each node: 0 for no word, or the word's kind
	costs     []byte // of the tokens before firstWord, then of each word in the trie's order
}

// A word's kind is its Shape plus one of these.
const commonKind, rareKind = 1, 1 + uint8(shapes)

// count returns the number of nodes of the kinds from first up to end.
func (p *packedLexicon) count(first, end uint8) (n int) {
	for kind := first; kind < end; kind++ {
		n += bytes.Count(p.kinds, []byte{kind})
	}
	return n
}

func (p *packedLexicon) valid(size int) bool {
	words := p.count(commonKind, rareKind+uint8(shapes))
	return validTrie(p.spellings, size, MaxWordLength) && len(p.kinds) == len(p.spellings) && p.kinds[0] == 0 &&
		p.count(0, commonKind)+words == len(p.kinds) && len(p.costs) == int(firstWord)+words
}

func (p *packedLexicon) unpack() *Lexicon {
	x := &Lexicon{trie: unpackTrie(p.spellings), costs: make([]uint8, len(p.costs)), shapes: make([]Shape, len(p.costs))}
	x.lists = sync.OnceValue(x.listByLength)
	copy(x.costs, p.costs[:firstWord])

	// The nodes that are words, gathered without a branch.
	costs := p.costs[firstWord:]
	nodes, n := make([]int32, len(costs)+1), 0
	for node, kind := range p.kinds {
		nodes[n] = int32(node)
		n += int(min(kind, 1))
	}

	// A counting sort, whose rank is the cost, plus 256 for a rare word.
	var next [2*256 + 1]Word
	rank := func(i int) int { return int(p.kinds[nodes[i]]/rareKind)<<8 | int(costs[i]) }
	for i := range costs {
		next[rank(i)+1]++
	}
	next[0] = firstWord
	for r := range next[1:] {
		next[r+1] += next[r]
	}
	x.common = next[256]
	for i, node := range nodes[:n] {
		w := &next[rank(i)]
		x.nodes[node].link, x.costs[*w], x.shapes[*w] = int32(*w), costs[i], Shape(p.kinds[node]-commonKind)%shapes
		*w++
	}
	return x
}
