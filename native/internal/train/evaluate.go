package train

import (
	"context"
	"errors"
	"math"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// BitsPerByte measures how well a model predicts text. The text is cut into
// consecutive windows of the model's context, so every token after the first is
// scored once, and those early in a window have little to go on.
func BitsPerByte(ctx context.Context, model *gpt.Model, text []byte) (float64, error) {
	tokens := model.Tokenizer.Encode(text)
	if len(tokens) < 2 {
		return 0, errors.New("the held-out text is too short to score")
	}
	nats := make([]float64, (len(tokens)-2)/model.Context+1)
	kernel.AllThreads().For(len(nats), model.Len(), func(lo, hi int) {
		var pass gpt.Pass
		for i := lo; i < hi && ctx.Err() == nil; i++ {
			window := tokens[i*model.Context : min((i+1)*model.Context+1, len(tokens))]
			nats[i] = pass.Loss(model.Weights, nil, [][]int32{window}) * float64(len(window)-1)
		}
	})
	var total float64
	for _, n := range nats {
		total += n
	}
	return total / math.Ln2 / float64(len(text)-len(model.Tokenizer.Piece(tokens[0]))), ctx.Err()
}
