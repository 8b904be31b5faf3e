package ngram

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"
)

// A corpus is training text as tokens. Its words are numbered by first
// appearance, not as a lexicon numbers them.
type corpus struct {
	space   uint8
	tokens  []Word
	weights []float32 // of each token
	joined  []bool    // whether only an apostrophe separates each token from the one before
	types   []wordType
}

type wordType struct {
	spelling string
	count    int
	weight   float64
	shapes   [shapes]int32 // counted inside sentences
}

// A word's number has 21 bits, so that a trigram fits one 64-bit key.
const wordBits, maxTypes = 21, 1 << 21

func readCorpus(ctx context.Context, a *Alphabet, texts []Text) (*corpus, error) {
	c := &corpus{space: a.Space(), types: make([]wordType, firstWord)}
	numbers := map[string]Word{}
	for _, text := range texts {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if !(text.Weight >= 0) || math.IsInf(text.Weight, 0) {
			return nil, fmt.Errorf("a text's weight must be positive, not %v", text.Weight)
		}
		weight, last := float32(cmp.Or(text.Weight, 1)), Stop
		c.add(Stop, weight, false)
		for t := range a.tokens(text.Text) {
			w := t.mark
			if len(t.word) > 0 {
				if w = numbers[string(t.word)]; w == Unknown {
					if w = Word(len(c.types)); w == maxTypes {
						return nil, fmt.Errorf("the text is past the limit of %d different words", maxTypes)
					}
					c.types = append(c.types, wordType{spelling: string(t.word)})
					numbers[c.types[w].spelling] = w
				}
				if last != Stop {
					c.types[w].shapes[t.shape]++
				}
			}
			c.add(w, weight, t.joined)
			last = w
		}
	}
	if len(numbers) == 0 {
		return nil, fmt.Errorf("the text has none of the letters %s", a)
	}
	c.dampenBursts()
	return c, nil
}

func (c *corpus) add(w Word, weight float32, joined bool) {
	c.tokens = append(c.tokens, w)
	c.weights = append(c.weights, weight)
	c.joined = append(c.joined, joined)
	c.types[w].count++
}

// dampenBursts lowers a word's weight wherever it is far commoner than elsewhere, so
// that the hero of one long novel does not pass for a common word. It leaves the
// weights with a mean of 1, so that they can be smoothed as counts are.
func (c *corpus) dampenBursts() {
	// Within a window of tokens, about one novel long, a word counts at most
	// allowance times, plus excess times what the rest of the corpus predicts.
	const window, allowance, excess = 100_000, 5, 8
	local, total := make([]int, len(c.types)), 0.0
	for start := 0; start < len(c.tokens); start += window {
		tokens := c.tokens[start:min(start+window, len(c.tokens))]
		for _, w := range tokens {
			local[w]++
		}
		for i, w := range tokens {
			if elsewhere := len(c.tokens) - len(tokens); elsewhere > 4*window {
				expected := float64(c.types[w].count-local[w]) * float64(len(tokens)) / float64(elsewhere)
				c.weights[start+i] *= float32(min(1, (allowance+excess*expected)/float64(local[w])))
			}
			total += float64(c.weights[start+i])
		}
		for _, w := range tokens {
			local[w] = 0
		}
	}
	for i, w := range c.tokens {
		c.weights[i] *= float32(float64(len(c.tokens)) / total)
		c.types[w].weight += float64(c.weights[i])
	}
}

// letters yields the corpus's letters and their weights, with or without a
// space before each word.
func (c *corpus) letters(spaces bool) iter.Seq2[uint8, float32] {
	return func(yield func(uint8, float32) bool) {
		for i, w := range c.tokens {
			if w >= firstWord && spaces && !c.joined[i] && !yield(c.space, c.weights[i]) {
				return
			}
			for _, letter := range []byte(c.types[w].spelling) {
				if letter != c.space && !yield(letter, c.weights[i]) {
					return
				}
			}
		}
	}
}

// shape returns the word's commonest capitalisation.
func (t *wordType) shape() Shape { return Shape(slices.Index(t.shapes[:], slices.Max(t.shapes[:]))) }
