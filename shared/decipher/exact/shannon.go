package exact

import (
	"context"
	"errors"
	"math"
	"slices"

	"lmcipher/shared/decipher/internal/clock"
)

// Entropy returns a model's bits for each letter of text, given where its spaces
// are: the text's probability is divided by that of all strings spaced like it,
// since a cipher that keeps its spaces gives them away.
func Entropy(ctx context.Context, m Model, letters, order int, text []uint8) (float64, error) {
	if len(text) == 0 || int(slices.Min(text)) >= letters || int(slices.Max(text)) >= m.Size() {
		return 0, errors.New("the text must have letters, and only those of the model")
	}
	t, err := newWindowTable(m, letters, order)
	if err != nil {
		return 0, err
	}
	if t.spaces {
		text = append(slices.Clone(text), t.space)
	}
	// The forward algorithm: mass is the share of those strings that end in each context.
	contexts := t.mask >> 6
	mass, next := make([]float64, contexts+1), make([]float64, contexts+1)
	w, bits, count := t.start, 0.0, 0
	mass[w&contexts] = 1
	for i, letter := range text {
		if i%256 == 0 {
			if err := clock.Err(ctx); err != nil {
				return 0, err
			}
		}
		first, choices := t.space, 1
		if letter != t.space {
			first, choices, count = 0, letters, count+1
		}
		total := 0.0
		for context, share := range mass {
			if share == 0 {
				continue
			}
			from := t.push(window(context), first)
			for j, p := range t.probability[from:][:choices] {
				next[(from+window(j))&contexts] += share * p
				total += share * p
			}
		}
		for context := range mass {
			mass[context], next[context] = next[context]/total, 0
		}
		w = t.push(w, letter)
		bits += t.bits[w] + math.Log2(total)
	}
	return bits / float64(count), nil
}

// A Theory is Shannon's account of a language: each letter of a cipher reveals
// as much of the key as the letter is redundant.
type Theory struct {
	Letters int
	// Entropy is in bits for each letter.
	Entropy float64
}

func (t Theory) redundancy() float64 { return max(math.Log2(float64(t.Letters))-t.Entropy, 0) }

// KeyBits returns H(K), the log of the number of keys.
func (t Theory) KeyBits() float64 { return keyBits(t.Letters) }

// Unicity returns the number of letters at which no doubt should be left. It is
// infinite if the model is no better than chance.
func (t Theory) Unicity() float64 { return t.KeyBits() / t.redundancy() }

// At returns the equivocation that the theory predicts for a cipher of n letters.
func (t Theory) At(n float64) Equivocation {
	key := max(t.KeyBits()-n*t.redundancy(), 0)
	return Equivocation{Message: min(n*t.Entropy, key), Key: key}
}
