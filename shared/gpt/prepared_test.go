package gpt_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

func TestPreparedWeightsGiveTheSameLogits(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	// The first has tables and packs every matrix; the second has no tables; the third packs nothing.
	for _, sizes := range [][2]int{{256, 64}, {2048, 64}, {259, 20}} {
		c := gpt.GPT2()
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner, c.Start = sizes[0], 80, sizes[1], 2, 2, 2*sizes[1], 0
		model := &gpt.Model{Weights: gpt.NewWeights(c)}
		for i := range model.Data {
			model.Data[i] = float32(0.05 + 0.2*rng.NormFloat64())
		}
		text := make([]int32, 70)
		for i := range text {
			text[i] = rng.Int32N(int32(c.Vocab))
		}
		var want, got kernel.Mat
		model.Logits(1, &want, new(gpt.Pass).Forward(model.Weights, [][]int32{text}).Hidden)
		check := func(what string, first int, out gpt.Output) {
			model.Prepared().Logits(1, &got, out.Hidden)
			for i, logit := range got.Data {
				if want := want.Data[first*c.Vocab+i]; !(math.Abs(float64(logit-want)) < 1e-5) {
					t.Fatalf("sizes %v, %s: logit %d is %g, want %g", sizes, what, first*c.Vocab+i, logit, want)
				}
			}
		}
		pass, cache := gpt.Pass{Threads: 2}, new(gpt.Cache)
		check("Forward", 0, pass.Forward(model.Prepared(), [][]int32{text}))
		for i := range text {
			check("Step", i, pass.Step(model.Prepared(), []*gpt.Cache{cache}, text[i:i+1]))
		}
	}
}
