package exact

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"lmcipher/shared/decipher/internal/clock"
)

// SampleEquivocation estimates the equivocation as the paper does: over the limit messages
// that are the fewest swaps of two letters away from that of the best key. Where
// many distant messages are plausible, the estimate is far too low.
func (p Problem) SampleEquivocation(ctx context.Context, best []uint8, limit int) (Equivocation, error) {
	t, text, err := prepareEquivocation(p)
	if err != nil {
		return Equivocation{}, err
	}
	if sorted := slices.Compact(slices.Sorted(slices.Values(best))); len(best) != p.Symbols || len(sorted) != p.Symbols || int(slices.Max(best)) >= p.Letters {
		return Equivocation{}, errors.New("the key must give each symbol a letter of its own")
	}
	key := append(slices.Clone(best), t.space)
	queue, seen := []string{string(key)}, make(map[string]struct{}, min(max(limit, 1), PaperSample))
	seen[queue[0]] = struct{}{}
	bits := []float64{t.score(text, key)}
	for next := 0; next < len(queue) && len(queue) < limit; next++ {
		if err := clock.Err(ctx); err != nil {
			return Equivocation{}, err
		}
		from := queue[next]
		for symbol := range p.Symbols {
			for letter := uint8(0); int(letter) < p.Letters && len(queue) < limit; letter++ {
				copy(key, from)
				if owner := strings.IndexByte(from, letter); owner >= 0 {
					key[owner] = key[symbol]
				}
				key[symbol] = letter
				if _, ok := seen[string(key)]; !ok {
					queue = append(queue, string(key))
					bits = append(bits, t.score(text, key))
					seen[queue[len(queue)-1]] = struct{}{}
				}
			}
		}
	}
	sum, least := tally{messages: len(bits)}, slices.Min(bits)
	for _, b := range bits {
		weight := math.Exp2(least - b)
		sum.weight, sum.bits = sum.weight+weight, sum.bits+weight*(b-least)
	}
	return sum.result(p), nil
}

func (t *windowTable) score(text, key []uint8) (bits float64) {
	w := t.start
	for _, symbol := range text {
		w = t.push(w, key[symbol])
		bits += t.bits[w]
	}
	return bits
}
