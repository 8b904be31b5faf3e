package grams

import (
	"math/rand/v2"
	"testing"
)

func TestEntriesFollowTheKey(t *testing.T) {
	const symbols, base, order, origin = 4, 7, 3, 1000
	random := rand.New(rand.NewPCG(1, 1))
	text, key, index := make([]int32, 60), []uint8{3, 0, 6, 3}, NewIndex(symbols)
	for i := range text {
		if text[i] = random.Int32N(symbols); i+1 >= order {
			index.Add(origin, 1, Strides(text[i+1-order:i+1], base))
		}
	}
	index.Move(0, 5) // Set must forget this
	index.Set(key)
	for range 20 {
		for i, got := range index.Entries {
			if want := origin + (int32(key[text[i]])*base+int32(key[text[i+1]]))*base + int32(key[text[i+2]]); got != want {
				t.Fatalf("under %v, %v is at %d, want %d", key, text[i:i+order], got, want)
			}
		}
		symbol, letter := random.IntN(symbols), random.Int32N(base)
		index.Move(symbol, letter-int32(key[symbol]))
		key[symbol] = uint8(letter)
	}
}
