// Package rescore lets a GPT score a cipher's plaintexts.
package rescore

import (
	"context"
	"math"
	"slices"
	"sync"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// A GPT is a decipher.Rescorer. Concurrent calls take turns, each using all its threads.
type GPT struct {
	model  *gpt.Model
	mu     sync.Mutex
	pass   gpt.Pass
	logits kernel.Mat
}

// New returns a rescorer that runs model on the CPU.
func New(model *gpt.Model, threads kernel.Threads) *GPT {
	return &GPT{model: model, pass: gpt.Pass{Threads: threads}}
}

// midSentence is put before a text that starts with a space, which says that it starts in mid-sentence.
const midSentence = "Excerpt: ..."

// batch is about how many tokens are run at once.
const batch = 256

// Bits returns -log2 of each text's probability. The plaintexts of one cipher
// mostly start alike, so they are run as a tree, with each prefix once. A text
// longer than the model's context is taken in parts.
func (g *GPT) Bits(ctx context.Context, texts []string) ([]float64, error) {
	var parts []part
	for i, text := range texts {
		given := []int32{g.model.Start}
		if text != "" && text[0] == ' ' {
			given = append(given, g.model.Tokenizer.Encode([]byte(midSentence))...)
		}
		given = given[:min(len(given), g.model.Context)]
		for tokens := range slices.Chunk(g.model.Tokenizer.Encode([]byte(text)), g.model.Context+1-len(given)) {
			parts = append(parts, part{i, slices.Concat(given, tokens), len(given)})
		}
	}
	slices.SortFunc(parts, func(a, b part) int { return slices.Compare(a.tokens, b.tokens) })

	g.mu.Lock()
	defer g.mu.Unlock()
	bits := make([]float64, len(texts))
	for len(parts) > 0 {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		var t tree
		for ; len(parts) > 0 && len(t.tokens) < batch; parts = parts[1:] {
			t.add(parts[0])
		}
		g.score(&t, bits)
	}
	return bits, nil
}

// A part is as much of a text as fits the model's context.
type part struct {
	text   int // its index
	tokens []int32
	given  int // tokens that are only context
}

// A tree holds the tokens of several parts, with each shared prefix once.
type tree struct {
	tokens      []int32
	parents     []int
	predictions [][]prediction // of each node
	path        []int          // of the last part
}

// A prediction is the probability of a token after a node, which counts toward a text.
type prediction struct {
	token int32
	text  int
}

// add takes parts in order, so that each shares most with the one before.
func (t *tree) add(p part) {
	for i, token := range p.tokens[:len(p.tokens)-1] {
		if i >= len(t.path) || t.tokens[t.path[i]] != token {
			parent := -1
			if i > 0 {
				parent = t.path[i-1]
			}
			t.path = append(t.path[:i], len(t.tokens))
			t.tokens = append(t.tokens, token)
			t.parents = append(t.parents, parent)
			t.predictions = append(t.predictions, nil)
		}
		if i+1 >= p.given {
			t.predictions[t.path[i]] = append(t.predictions[t.path[i]], prediction{p.tokens[i+1], p.text})
		}
	}
}

func (g *GPT) score(t *tree, bits []float64) {
	hidden := g.pass.ForwardTree(g.model.Weights, t.tokens, t.parents).Hidden
	for first := 0; first < hidden.Rows; first += 2 * batch {
		g.model.Logits(g.pass.Threads, &g.logits, hidden.SliceRows(first, min(2*batch, hidden.Rows-first)))
		for i := range g.logits.Rows {
			row, predictions := g.logits.Row(i), t.predictions[first+i]
			for _, q := range predictions {
				bits[q.text] -= float64(row[q.token]) / math.Ln2
			}
			top := kernel.Max(row)
			total := float64(top)/math.Ln2 + math.Log2(float64(kernel.ExpSum(row, top)))
			for _, q := range predictions {
				bits[q.text] += total
			}
		}
	}
}
