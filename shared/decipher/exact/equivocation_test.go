package exact

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// A skewed model has arbitrary probabilities that depend on all of the context.
type skewed int

func (m skewed) Size() int { return int(m) }

func (m skewed) Next(context []uint8) []float64 {
	phase, sum, next := 1.0, 0.0, make([]float64, m)
	for _, letter := range context {
		phase = 7*phase + float64(letter)
	}
	for i := range next {
		next[i] = math.Exp(2 * math.Sin(phase*float64(i+1)))
		sum += next[i]
	}
	for i := range next {
		next[i] /= sum
	}
	return next
}

func probability(p Problem, text []uint8) float64 {
	product, from := 1.0, 0
	if space := []uint8{uint8(p.Letters)}; p.Model.Size() > p.Letters {
		text, from = slices.Concat(space, text, space), 1
	}
	for i := from; i < len(text); i++ {
		product *= p.Model.Next(text[max(i+1-p.Order, 0):i])[text[i]]
	}
	return product
}

// spacedAlike calls each with every string that has the cipher's spaces.
func spacedAlike(p Problem, text []uint8, each func([]uint8)) {
	switch {
	case len(text) == len(p.Cipher):
		each(text)
	case p.Cipher[len(text)] == Break:
		spacedAlike(p, append(text, uint8(p.Letters)), each)
	default:
		for letter := range uint8(p.Letters) {
			spacedAlike(p, append(text, letter), each)
		}
	}
}

func fits(p Problem, text []uint8) bool {
	for i := range text {
		for j := range i {
			if (text[i] == text[j]) != (p.Cipher[i] == p.Cipher[j]) {
				return false
			}
		}
	}
	return true
}

func near(a, b float64) bool { return math.Abs(a-b) < 1e-9 }

func TestAgainstTheDefinitions(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		letters, spaces := rapid.IntRange(2, 4).Draw(t, "letters"), rapid.IntRange(0, 1).Draw(t, "spaces")
		p := Problem{Letters: letters, Model: skewed(letters + spaces), Order: rapid.IntRange(1, MaxEquivocationOrder).Draw(t, "order")}
		text := append(rapid.SliceOfN(rapid.Uint8Max(uint8(letters+spaces-1)), 0, 4).Draw(t, "text"), 0)
		text = append([]uint8{1}, text...)
		key := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(text))), func(l uint8) bool { return int(l) == letters })
		for _, letter := range text {
			p.Cipher = append(p.Cipher, int32(slices.Index(key, letter)))
		}
		p.Symbols = len(key)

		var all, total, message float64
		var fitting []float64
		spacedAlike(p, nil, func(text []uint8) {
			if all += probability(p, text); fits(p, text) {
				fitting, total = append(fitting, probability(p, text)), total+probability(p, text)
			}
		})
		for _, x := range fitting {
			message -= x / total * math.Log2(x/total)
		}
		keysEach := []float64{1, 1, 2, 6}[letters-len(key)]

		sum, err1 := p.SumEquivocation(context.Background())
		sample, err2 := p.SampleEquivocation(context.Background(), key, PaperSample)
		for _, got := range []Equivocation{sum, sample} {
			if errors.Join(err1, err2) != nil || got.Messages != len(fitting) || !near(got.Message, message) || !near(got.Key, message+math.Log2(keysEach)) {
				t.Fatalf("got %+v and %+v, %v, %v; want %v bits over %d", sum, sample, err1, err2, message, len(fitting))
			}
		}
		count := len(slices.DeleteFunc(slices.Clone(p.Cipher), func(c int32) bool { return c == Break }))
		want := -math.Log2(probability(p, text)/all) / float64(count)
		if got, err := Entropy(context.Background(), p.Model, letters, p.Order, text); err != nil || !near(got, want) {
			t.Fatalf("entropy %v, %v; want %v", got, err, want)
		}
	})
}

func TestSampleTakesTheNearestMessages(t *testing.T) {
	p := Problem{Cipher: []int32{0, 1}, Symbols: 2, Letters: 4, Model: skewed(4), Order: 2}
	var total, want float64
	oneSwap := [][]uint8{{0, 1}, {1, 0}, {2, 1}, {3, 1}, {0, 2}, {0, 3}}
	for _, text := range oneSwap {
		total += probability(p, text)
	}
	for _, text := range oneSwap {
		want -= probability(p, text) / total * math.Log2(probability(p, text)/total)
	}
	if got, err := p.SampleEquivocation(t.Context(), oneSwap[0], 6); err != nil || got.Messages != 6 || !near(got.Message, want) {
		t.Errorf("got %+v, %v; want %v", got, err, want)
	}
}

func TestThePapersFigures(t *testing.T) {
	for entropy, want := range map[float64]float64{4.19: 173, 3.51: 74, 2.93: 50, 1.2: 25} {
		theory := Theory{26, entropy}
		if u := theory.Unicity(); math.Round(u) != want || !near(theory.At(u).Key, 0) || !near(theory.At(1).Message, entropy) || math.Abs(theory.At(u/2).Key-44.2) > 0.05 {
			t.Errorf("at %v bits: unicity %v, and half way %+v", entropy, u, theory.At(u/2))
		}
	}
}

func TestEquivocationRefusals(t *testing.T) {
	p := Problem{Cipher: []int32{0, 1, 2, 3, 4, 5, 6}, Symbols: 7, Letters: 26, Model: skewed(27), Order: 2}
	if _, err := p.SumEquivocation(t.Context()); !errors.Is(err, ErrTooLong) {
		t.Errorf("seven symbols: %v", err)
	}
	if _, err := p.SampleEquivocation(t.Context(), []uint8{0, 1, 2, 3, 4, 5, 5}, 10); err == nil {
		t.Error("a key that is not one-to-one was taken")
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p.Cipher, p.Symbols = p.Cipher[:6], 6
	_, err1 := p.SumEquivocation(ctx)
	_, err2 := p.SampleEquivocation(ctx, []uint8{0, 1, 2, 3, 4, 5}, 10)
	if !errors.Is(err1, context.Canceled) || !errors.Is(err2, context.Canceled) {
		t.Errorf("cancelled: %v, %v", err1, err2)
	}
}
