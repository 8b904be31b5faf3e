package backend

import (
	"context"
	"slices"
)

// Decode is the loop of greedy decoding, for a batch of recitals that advance one
// position at a time. It feeds each its prompt, decides when each ends, and returns their bytes.
//
// For each index i in running, predict must have the model read tokens[i] at the
// given position, and replace it by the most likely next token. While more of a
// recital's prompt follows, its prediction is ignored.
func Decode(ctx context.Context, bytesOf func(token int32) []byte, recitals []Recital, predict func(position int, running []int, tokens []int32) error) ([][]byte, error) {
	texts, tokens, running := make([][]byte, len(recitals)), make([]int32, len(recitals)), make([]int, len(recitals))
	for i, r := range recitals {
		texts[i], tokens[i], running[i] = make([]byte, 0, min(r.Length, r.MaxTokens)), r.Prompt[0], i
	}
	for position := 0; len(running) > 0; position++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := predict(position, running, tokens); err != nil {
			return nil, err
		}
		running = slices.DeleteFunc(running, func(i int) (ended bool) {
			r, read := &recitals[i], position+1
			if read < len(r.Prompt) {
				tokens[i] = r.Prompt[read]
				return false
			}
			piece := bytesOf(tokens[i])
			texts[i] = append(texts[i], piece...)
			return len(piece) == 0 || len(texts[i]) >= r.Length || read >= r.Positions()
		})
	}
	return texts, nil
}

// A device decodes from leastAhead to mostAhead tokens before the host looks at them.
// Fewer would cost round trips, and more could run far past the end of every recital.
const leastAhead, mostAhead = 8, 32

// DecodeAhead is Decode for a device that keeps the tokens to itself, and so needs the
// host only every so many positions.
//
// run must have the model read positions [from, to) of every recital: its prompt as far
// as that goes, and then its own predictions. It returns a function that gives the token
// predicted at one of those positions. A recital that has ended may be given any
// tokens, and to is never more than the greatest Positions.
func DecodeAhead(ctx context.Context, bytesOf func(token int32) []byte, recitals []Recital, run func(from, to int) (predicted func(recital, position int) int32, err error)) ([][]byte, error) {
	var predicted func(recital, position int) int32
	decodedBytes, to := make([]int, len(recitals)), 0
	return Decode(ctx, bytesOf, recitals, func(position int, running []int, tokens []int32) (err error) {
		if position == to {
			for _, i := range running {
				to = max(to, recitals[i].likelyEnd(position, decodedBytes[i]))
			}
			if predicted, err = run(position, to); err != nil {
				return err
			}
		}
		for _, i := range running {
			if tokens[i] = predicted(i, position); position+1 >= len(recitals[i].Prompt) {
				decodedBytes[i] += len(bytesOf(tokens[i]))
			}
		}
		return nil
	})
}

// likelyEnd returns how far to decode a recital whose positions so far have given that
// many bytes. It expects the remaining tokens to be as long as the earlier ones.
func (r *Recital) likelyEnd(position, decodedBytes int) int {
	promptEnd := len(r.Prompt) - 1 // the first position whose prediction counts
	ahead := leastAhead
	if decodedBytes > 0 {
		needed := int64(r.Length-decodedBytes) * int64(position-promptEnd) / int64(decodedBytes)
		ahead = int(min(max(needed, leastAhead), mostAhead))
	}
	return max(min(max(position, promptEnd)+ahead, r.Positions()), position+1)
}
