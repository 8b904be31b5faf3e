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
