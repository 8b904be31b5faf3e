// Package tokenizer is the byte-level byte-pair encoding that GPT-2 introduced, read
// from the files of a Hugging Face folder.
package tokenizer

import (
	"container/heap"
	"encoding/binary"
	"fmt"
	"slices"
)

// A Tokenizer turns bytes into tokens and back. Decode(Encode(b)) is b
// for any bytes, and the text of a special token is encoded as ordinary text.
type Tokenizer struct {
	pieces [][]byte // by token; empty for an id that stands for no text
	single [256]int32
	rules  []pair // in order of priority
	merges map[pair]merge
	// splitters cut a text into the words that no merge crosses.
	splitters []splitter
	// words, if set, has the tokens that stand for a whole word without any merging.
	words map[string]int32
	// source is what Files needs of the tokenizer.json that was read.
	source fileOptions
}

type pair [2]int32

type merge struct{ rank, token int32 }

// Numbered goes with made-up weights of any vocabulary. It encodes a byte at a
// time, and each id above 255 decodes as its number in angle brackets.
func Numbered(vocab int) *Tokenizer {
	t := &Tokenizer{}
	for b := range t.single {
		t.single[b] = int32(b)
		t.pieces = append(t.pieces, []byte{byte(b)})
	}
	for id := len(t.single); id < vocab; id++ {
		t.pieces = append(t.pieces, fmt.Appendf(nil, "<%d>", id))
	}
	return t
}

// Piece returns the bytes that token stands for. The caller must not change them.
func (t *Tokenizer) Piece(token int32) []byte { return t.pieces[token] }

// Decode joins the pieces of tokens.
func (t *Tokenizer) Decode(tokens []int32) []byte {
	var text []byte
	for _, token := range tokens {
		text = append(text, t.pieces[token]...)
	}
	return text
}

// Encode returns at most len(text) tokens.
func (t *Tokenizer) Encode(text []byte) []int32 {
	return t.appendTokens(make([]int32, 0, len(text)), text, t.splitters, t.words)
}

// EncodePrompt is Encode with GPT-2's pre-tokenizer in place of the model's own.
// A model's ID does not cover its pre-tokenizer, so this is the encoding for
// text that a decrypter must turn into the same tokens again.
func (t *Tokenizer) EncodePrompt(text []byte) []int32 {
	return t.appendTokens(nil, text, gpt2Splitters, nil)
}

// appendTokens cuts text with each splitter in turn, and merges within the words that remain.
func (t *Tokenizer) appendTokens(tokens []int32, text []byte, splitters []splitter, words map[string]int32) []int32 {
	if len(splitters) > 0 && len(t.rules) > 0 {
		for len(text) > 0 {
			n := splitters[0](text)
			tokens, text = t.appendTokens(tokens, text[:n], splitters[1:], words), text[n:]
		}
		return tokens
	}
	if token, ok := words[string(text)]; ok {
		return append(tokens, token)
	}
	start := len(tokens)
	for _, b := range text {
		tokens = append(tokens, t.single[b])
	}
	if len(t.rules) == 0 {
		return tokens
	}
	return tokens[:start+t.mergeWord(tokens[start:])]
}

// mergeWord applies the rules to word in place, best rule first and from the
// left, and returns its new length. A queue keeps long words from taking
// quadratic time.
func (t *Tokenizer) mergeWord(word []int32) int {
	const gone = -1
	next, previous := make([]int, len(word)), make([]int, len(word))
	var queue candidates
	offer := func(at int) {
		if at < 0 || next[at] == len(word) {
			return
		}
		if m, ok := t.merges[pair{word[at], word[next[at]]}]; ok {
			heap.Push(&queue, candidate{m, at})
		}
	}
	for i := range word {
		next[i], previous[i] = i+1, i-1
		offer(i)
	}
	for len(queue) > 0 {
		c := heap.Pop(&queue).(candidate)
		right := next[c.at]
		if right == len(word) || (pair{word[c.at], word[right]}) != t.rules[c.rank] {
			continue // an earlier merge took one of the two
		}
		word[c.at], word[right], next[c.at] = c.token, gone, next[right]
		if next[c.at] < len(word) {
			previous[next[c.at]] = c.at
		}
		offer(previous[c.at])
		offer(c.at)
	}
	n := 0
	for i := 0; i < len(word); i = next[i] {
		word[n] = word[i]
		n++
	}
	return n
}

type candidate struct {
	merge
	at int
}

type candidates []candidate

func (c candidates) Len() int      { return len(c) }
func (c candidates) Swap(i, j int) { c[i], c[j] = c[j], c[i] }
func (c candidates) Less(i, j int) bool {
	return c[i].rank < c[j].rank || c[i].rank == c[j].rank && c[i].at < c[j].at
}
func (c *candidates) Push(x any) { *c = append(*c, x.(candidate)) }
func (c *candidates) Pop() any {
	last := (*c)[len(*c)-1]
	*c = (*c)[:len(*c)-1]
	return last
}

// AppendDefinition appends the tokenizer's part of a model's ID.
func (t *Tokenizer) AppendDefinition(b []byte) []byte {
	b = slices.Grow(b, 12*len(t.pieces)+8*len(t.rules)) // few tokens have more than 8 bytes
	for _, piece := range t.pieces {
		b = append(binary.BigEndian.AppendUint32(b, uint32(len(piece))), piece...)
	}
	b = binary.BigEndian.AppendUint32(b, uint32(len(t.rules)))
	for _, rule := range t.rules {
		b = binary.BigEndian.AppendUint32(b, uint32(rule[0]))
		b = binary.BigEndian.AppendUint32(b, uint32(rule[1]))
	}
	return b
}
