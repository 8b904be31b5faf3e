package cpu

import (
	"math"
	"testing"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// The hidden state that favours a token most has u along gain ⊙ (its row - centre).
func TestTheLogitBoundHoldsForTheWorstHiddenState(t *testing.T) {
	// The sample of rows that gives the centre leaves out the outlier.
	const outlier = 1
	c := gpt.GPT2()
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner, c.Start = 1025, 4, 18, 1, 3, 8, 0
	for _, size := range []float32{0, 1, -500} {
		model := &gpt.Model{Weights: gpt.RandomWeights(c, 1)}
		norm := model.Graph[len(model.Graph)-1]
		gain, bias := model.Tensors[norm.Weight].Data, model.Tensors[norm.Bias].Data
		for i := range gain {
			gain[i], bias[i] = float32(i-5), float32(i%3-1)
		}
		kernel.Affine(model.Head.Row(outlier), model.Head.Row(outlier), size, 0)
		bound, hidden, reached := newLogitBound(model, 1), make([]float32, c.Width), float32(0)
		for v := range c.Vocab {
			for _, sign := range []float32{1, -1} {
				kernel.Affine(hidden, model.Head.Row(v), sign, 0)
				kernel.Axpy(hidden, bound.centre, -sign)
				kernel.Mul(hidden, hidden, gain)
				kernel.Normalise(hidden, hidden, false, 0)
				kernel.MulAdd(hidden, hidden, gain, bias)
				reached = max(reached, kernel.Dot(hidden, model.Head.Row(v))-kernel.Dot(hidden, bound.centre),
					kernel.Dot(hidden, bound.centre)-kernel.Dot(hidden, model.Head.Row(v)))
			}
		}
		if !(math.Abs(float64(reached/bound.radius)-1) < 1e-4) {
			t.Errorf("with a row scaled by %g, logits reach %g from the centre's, and the radius is %g", size, reached, bound.radius)
		}

		model.Head.Row(outlier)[0] = float32(math.NaN())
		if newBackend(model, 1).workers[0].canBound(subspace.Space{Head: subspace.Head{Rank: 11, Features: 1, Gain: math.MaxFloat32}}) {
			t.Error("a model with a NaN is taken to be bounded")
		}
	}
}
