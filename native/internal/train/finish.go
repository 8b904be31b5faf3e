package train

import (
	"math/rand/v2"

	"github.com/x448/float16"

	"lmcipher/shared/gpt"
)

// finish rounds the weights to float16, as they will be saved, and adds random
// noise to the embedding of each byte that is rare in the text or absent from it.
//
// Training pushes all such bytes the same way, until their embeddings nearly
// coincide. The SELM paper's variants keep the output layer frozen, so they
// could then never make the model choose between them.
func finish(w *gpt.Weights, text []byte, seed uint64) {
	// A byte is rare if it is at most one in this many of the text.
	const rareOneIn, noiseStdDev = 1_000_000, 0.15
	half := func(x float32) float32 { return float16.Fromfloat32(x).Float32() }
	for i, x := range w.Data {
		w.Data[i] = half(x)
	}
	var counts [256]int
	for _, b := range text {
		counts[b]++
	}
	rng := rand.New(rand.NewPCG(seed, rareOneIn))
	for b, n := range counts {
		if n <= len(text)/rareOneIn {
			row := w.Token.Row(b)
			for i, x := range row {
				row[i] = half(x + float32(noiseStdDev*rng.NormFloat64()))
			}
		}
	}
}
