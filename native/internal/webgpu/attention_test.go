package webgpu

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// The kernel takes 64 tokens and 64 channels at a time.
func TestDecodingAttendsToEveryTileOfTokens(t *testing.T) {
	device(t)
	c := gpt.Config{
		Type: "llama", Vocab: 256, Context: 144, Width: 8, Layers: 1, Heads: 2, KeyValueHeads: 1, HeadWidth: 66, Inner: 4,
		Activation: "silu", Epsilon: 1e-5, ScaleByWidth: true,
	}
	c.Rotary.Base = 100
	model := &gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(c.Vocab)}
	for _, l := range model.Graph {
		if l.Kind == gpt.Linear { // large enough that attention decides each token
			weights := model.Tensors[l.Weight].Data
			kernel.Affine(weights, weights, 25, 0)
		}
	}
	rng := rand.New(rand.NewPCG(1, 2))
	var recitals []backend.Recital
	for _, length := range []int{60, 124} {
		r := backend.Recital{MaxTokens: 16, Length: 16}
		for range length {
			r.Prompt = append(r.Prompt, rng.Int32N(256))
		}
		recitals = append(recitals, r)
	}
	b, err := New(model)
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	got, err := b.Recite(t.Context(), recitals)
	want, _ := cpu.New(model, 1).Recite(t.Context(), recitals)
	if err != nil || len(want[1]) != 16 || !slices.EqualFunc(got, want, bytes.Equal) {
		t.Errorf("recited %q, not %q: %v", got, want, err)
	}
}
