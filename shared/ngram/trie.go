package ngram

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

// A trie is a set of strings of letters and their prefixes. Nodes are numbered
// by length, then alphabetically, so the root is 0 and siblings are neighbours.
type trie struct{ nodes []trieNode }

type trieNode struct {
	letters uint64 // those that lead to a child
	first   int32  // the first child
	// link is a value that the trie's user keeps for each node. It is stored
	// here, and not in a slice of its own, to save a second cache miss.
	link int32
}

// child returns the node after letter, or 0.
func (b *trieNode) child(letter uint8) int32 {
	bit := uint64(1) << (letter & 63)
	if b.letters&bit == 0 {
		return 0
	}
	return b.first + int32(bits.OnesCount64(b.letters&(bit-1)))
}

// end returns the number after the last child's.
func (b *trieNode) end() int32 { return b.first + int32(bits.OnesCount64(b.letters)) }

// In a file, a node is one byte: its last letter and these flags.
const (
	lastChild   = 1 << 6
	hasChildren = 1 << 7
)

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

// validTrie reports whether packed is a whole trie over size letters, no deeper than depth.
// Like unpackTrie it avoids branching on a node's flags, which no processor can predict.
func validTrie(packed []byte, size, depth int) bool {
	if len(packed) == 0 {
		return false
	}
	// Each node with children starts a group of siblings on the next level, and each
	// last child ends one. open counts the groups left on this level.
	open, next, least := int(packed[0]/hasChildren), 0, 0
	for _, node := range packed[1:] {
		letter, last := int(node%lastChild), int(node/lastChild&1)
		if open == 0 || depth == 0 || letter >= size || letter < least {
			return false
		}
		open, next, least = open-last, next+int(node/hasChildren), (letter+1)*(1-last)
		if open == 0 {
			open, next, depth = next, 0, depth-1
		}
	}
	return open == 0
}

// unpackTrie needs a valid trie.
func unpackTrie(packed []byte) trie {
	nodes := newTable[trieNode](len(packed))
	// The first pass stores the letters of each group of siblings at the front of
	// nodes. The second goes backwards, and moves each set to the group's parent.
	groups, letters := 0, uint64(0)
	for _, node := range packed[1:] {
		last := uint64(node / lastChild & 1)
		letters |= 1 << (node % lastChild)
		nodes[groups].letters = letters
		groups, letters = groups+int(last), letters*(1-last)
	}
	first := len(packed)
	for i, node := range slices.Backward(packed) {
		groups -= int(node / hasChildren)
		letters := nodes[groups].letters * uint64(node/hasChildren)
		first -= bits.OnesCount64(letters)
		nodes[i] = trieNode{letters: letters, first: int32(first)}
	}
	return trie{nodes}
}
