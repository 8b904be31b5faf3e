package backend

import (
	"errors"
	"fmt"
	"slices"
	"testing"
)

func TestDecodeFeedsPromptsAndEndsEachRecital(t *testing.T) {
	recitals := []Recital{
		{Prompt: []int32{'a'}, Length: 2, MaxTokens: 9},           // ends by its bytes
		{Prompt: []int32{'x', 'y', 'm'}, Length: 9, MaxTokens: 3}, // by its tokens
		{Prompt: []int32{254}, Length: 9, MaxTokens: 9},           // at token 256, which has no bytes
	}
	bytesOf := func(token int32) []byte {
		if token > 255 {
			return nil
		}
		return []byte{byte(token)}
	}
	read := make([][]int32, len(recitals))
	texts, err := Decode(t.Context(), bytesOf, recitals, func(position int, running []int, tokens []int32) error {
		for _, i := range running {
			if position != len(read[i]) {
				t.Errorf("recital %d is at position %d, not %d", i, len(read[i]), position)
			}
			read[i] = append(read[i], tokens[i])
			tokens[i]++
		}
		return nil
	})
	if got, want := fmt.Sprintf("%q %q %v", texts, read, err), `["bc" "nop" "\xff"] [['a' 'b'] ['x' 'y' 'm' 'n' 'o'] ['þ' 'ÿ']] <nil>`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestEachBatchFillsBatchesInOrder(t *testing.T) {
	errStop, got := errors.New("stop"), ""
	err := EachBatch([]int{2, 3, 1, 9, 4, 1, 5}, func(batch, chunk int) (int, bool) { return batch + chunk, batch+chunk <= 5 }, func(lo, hi, size int) error {
		if got += fmt.Sprintf("[%d,%d)=%d ", lo, hi, size); hi == 6 {
			return errStop
		}
		return nil
	})
	if want := "[0,2)=5 [2,3)=1 [3,4)=9 [4,6)=5 "; got != want || !errors.Is(err, errStop) {
		t.Errorf("got %s, %v, want %s", got, err, want)
	}
}

func TestDecodeAheadStopsSeldomAndNearTheEnd(t *testing.T) {
	// The token predicted at a position is that position, and its bytes repeat it.
	for _, test := range []struct {
		tokenBytes, prompt int
		stops              []int
	}{{1, 1, []int{8, 40, 64}}, {4, 1, []int{8, 16}}, {4, 20, []int{27, 35}}} {
		bytesOf := func(token int32) []byte { return slices.Repeat([]byte{byte(token)}, test.tokenBytes) }
		recitals := []Recital{{Prompt: make([]int32, test.prompt), Length: 64, MaxTokens: 64}, {Prompt: []int32{0}, Length: 99, MaxTokens: 3}}
		want, _ := Decode(t.Context(), bytesOf, recitals, func(position int, running []int, tokens []int32) error {
			for _, i := range running {
				tokens[i] = int32(position)
			}
			return nil
		})
		var stops []int
		got, err := DecodeAhead(t.Context(), bytesOf, recitals, func(from, to int) (func(int, int) int32, error) {
			stops = append(stops, to)
			return func(_, position int) int32 {
				if position < from || position >= to {
					t.Errorf("position %d is outside [%d, %d)", position, from, to)
				}
				return int32(position)
			}, nil
		})
		if err != nil || !slices.EqualFunc(got, want, slices.Equal) || !slices.Equal(stops, test.stops) {
			t.Errorf("%+v: got %v, %v after stops at %v; want %v", test, got, err, stops, want)
		}
	}
}
