package ngram

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// A trie is a set of strings of letters and their prefixes. A puzzle visits few of its
// nodes, so each is unpacked on its first visit. The root is node 0, and siblings are
// neighbours; otherwise the nodes' numbers depend on the order of the visits.
type trie struct {
	packed   []byte
	alphabet uint64 // a bit for each letter that a node may have
	// children has the place in packed of the first child of the nodes from each checkpoint on.
	children []int32
	nodes    []trieNode

	// A node is unpacked under the lock that its number picks, so goroutines seldom wait for each other.
	locks [256]sync.Mutex
	used  atomic.Int32 // nodes
}

// checkpointEvery is the step of the indexes into a file: they have the place of every so many nodes or words.
const checkpointEvery = 32

type trieNode struct {
	letters uint64 // those that lead to a child
	// first is the first child. Until the node is unpacked it is the complement of the
	// node's place in the file, and the other fields must not be read.
	first atomic.Int32
	// link is a value that the trie's user keeps for each node. It is stored
	// here, and not in a slice of its own, to save a second cache miss.
	link int32
}

// child returns the node after letter, or 0. It may still be packed.
func (b *trieNode) child(letter uint8) int32 {
	bit := uint64(1) << (letter & 63)
	if b.letters&bit == 0 {
		return 0
	}
	return b.first.Load() + int32(bits.OnesCount64(b.letters&(bit-1)))
}

func (b *trieNode) isPacked() bool { return b.first.Load() < 0 }

// In a file, a node is one byte: its last letter and these flags. The nodes are in
// order of depth, and then alphabetical.
const (
	lastChild   = 1 << 6
	hasChildren = 1 << 7
)

// newTrie takes a valid trie over size letters. Its root is left packed.
func newTrie(packed []byte, size int) *trie {
	t := &trie{packed: packed, alphabet: 1<<size - 1, nodes: make([]trieNode, len(packed))}
	t.used.Store(1)
	t.nodes[0].first.Store(^0)
	t.children = make([]int32, 0, len(packed)/checkpointEvery+1)
	place := 1
	for nodes := range slices.Chunk(packed, checkpointEvery) {
		t.children = append(t.children, int32(place))
		place += childrenOf(nodes, packed[place:])
	}
	return t
}

// childrenOf returns how many children some neighbouring nodes have, given the nodes from their first child on.
func childrenOf(nodes, children []byte) int {
	return lengthOf(children, countBits(nodes, hasChildren), lastChild, 0)
}

// unpack makes a node ready for use, unless another goroutine has. link is given
// the node's place in the file, and returns its link.
func (t *trie) unpack(node int32, link func(place int) int32) {
	lock := &t.locks[int(node)%len(t.locks)]
	lock.Lock()
	defer lock.Unlock()
	b := &t.nodes[node]
	if !b.isPacked() {
		return
	}
	place, first := int(^b.first.Load()), int32(0)
	if t.packed[place]&hasChildren != 0 {
		child := int(t.children[place/checkpointEvery])
		child += childrenOf(t.packed[place-place%checkpointEvery:place], t.packed[child:])
		for _, sibling := range t.packed[child:] {
			if b.letters |= 1 << (sibling % lastChild) & t.alphabet; sibling&lastChild != 0 {
				break
			}
		}
		n := int32(bits.OnesCount64(b.letters))
		first = t.used.Add(n) - n
		for i := range n {
			t.nodes[first+i].first.Store(^(int32(child) + i))
		}
	}
	b.link = link(place)
	b.first.Store(first)
}

// trieLevels returns the place of the first node of each depth, and then the end. It returns
// nil unless packed is one whole trie, no deeper than depth.
func trieLevels(packed []byte, depth int) []int {
	if len(packed) == 0 {
		return nil
	}
	starts := []int{0, 1}
	for from, to := 0, 1; len(starts) <= depth+2; starts = append(starts, to) {
		if to == len(packed) {
			if countBits(packed[from:], hasChildren) > 0 {
				return nil
			}
			return starts
		}
		from, to = to, to+childrenOf(packed[from:to], packed[to:])
	}
	return nil
}

// packTrie returns the bytes of the trie of keys, and the key of each node.
func packTrie(keys []string) (packed []byte, nodes []string) {
	parents := map[string]bool{"": false}
	for _, key := range keys {
		for n := len(key); n >= 0; n-- {
			wasParent := parents[key[:n]]
			parents[key[:n]] = wasParent || n < len(key)
			if wasParent {
				break
			}
		}
	}
	for key := range parents {
		nodes = append(nodes, key)
	}
	slices.SortFunc(nodes, func(a, b string) int { return cmp.Or(len(a)-len(b), strings.Compare(a, b)) })
	packed = make([]byte, len(nodes))
	for i, key := range nodes {
		if parents[key] {
			packed[i] = hasChildren
		}
		if n := len(key) - 1; n >= 0 {
			packed[i] |= key[n]
			if i+1 == len(nodes) || nodes[i+1][:len(nodes[i+1])-1] != key[:n] {
				packed[i] |= lastChild
			}
		}
	}
	return packed, nodes
}
