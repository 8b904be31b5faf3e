package paper

import (
	"fmt"
	"math"
	"slices"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm/internal/construction"
)

// leastDistance is how far apart two rows of the output layer must be, as a share of
// their length, for one token to lead the other by the margin. Tokens that a model
// never met in training can end up closer: some of SmolLM2's are within 0.0004.
const leastDistance = 1e-3

// checkDistinct refuses a token whose row of the output layer is all but the same as
// another's. The paper leaves that layer frozen, so training would run to its last
// step, which takes hours, and then fail.
func checkDistinct(model *gpt.Model, tokens []int32) error {
	tokens = slices.Compact(slices.Sorted(slices.Values(tokens)))
	rows, limits := kernel.NewMat(len(tokens), model.Width), make([]float64, len(tokens))
	for i, token := range tokens {
		model.Head.ReadRow(rows.Row(i), int(token))
		limits[i] = leastDistance * math.Sqrt(float64(kernel.Dot(rows.Row(i), rows.Row(i))))
	}
	other := make([]float32, model.Width)
	for v := range model.Vocab {
		model.Head.ReadRow(other, v)
		for i, token := range tokens {
			if int(token) != v && within(rows.Row(i), other, limits[i]) {
				return fmt.Errorf("%w: the model cannot tell the token for %q from another, and the paper's variants do not change its output layer; the other variants take any bytes",
					construction.ErrNoFit, model.Tokenizer.Piece(token))
			}
		}
	}
	return nil
}

// within reports whether x and y are at most limit apart. Most pairs differ by more
// in their first elements, so it stops as soon as it can.
func within(x, y []float32, limit float64) bool {
	var square float64
	for i, v := range x {
		d := float64(v - y[i])
		if square += d * d; square > limit*limit {
			return false
		}
	}
	return true
}
