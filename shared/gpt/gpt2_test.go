//go:build gpt2

package gpt_test

import (
	"cmp"
	"os"
	"testing"

	"lmcipher/native/hub"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

func TestRealModelsAgreeWithTransformers(t *testing.T) {
	for _, name := range []string{hub.GPT2, hub.SmolLM2} {
		t.Run(name, func(t *testing.T) {
			model, err := hub.FromEnvironment().Load(t.Context(), name)
			if err != nil {
				t.Fatal(err)
			}
			compare(t, model.Model, name)
			checkExactOnAnyBytes(t, model.Model)
		})
	}
}

// BenchmarkModel times the model that $MODEL names, or SmolLM2. The jobs are those
// that native/tools/peers/llama.py gives to transformers and llama.cpp.
func BenchmarkModel(b *testing.B) {
	model, err := hub.FromEnvironment().Load(b.Context(), cmp.Or(os.Getenv("MODEL"), hub.SmolLM2))
	if err != nil {
		b.Fatal(err)
	}
	w, text := model.Weights, make([]int32, 512)
	for i := range text {
		text[i] = int32(i * 389 % w.Vocab)
	}
	pass := gpt.Pass{Threads: kernel.AllThreads()}
	var logits kernel.Mat
	forward := func(rows int) {
		w.Logits(pass.Threads, &logits, pass.Forward(w, [][]int32{text}).Hidden.SliceRows(len(text)-rows, rows))
	}
	caches := make([]*gpt.Cache, 32)
	for i := range caches {
		caches[i] = new(gpt.Cache)
	}
	decode := func(sequences int) {
		for _, c := range caches {
			c.Reset()
		}
		for t := range 32 {
			w.Logits(pass.Threads, &logits, pass.Step(w, caches[:sequences], text[t:][:sequences]).Hidden)
		}
	}
	trainer := gpt.Pass{Threads: pass.Threads, Train: true}
	var grad *gpt.Weights
	for _, job := range []struct {
		name string
		run  func()
	}{
		{"forward", func() { forward(len(text)) }},
		{"prompt", func() { forward(1) }},
		{"decode", func() { decode(1) }},
		{"batch", func() { decode(len(caches)) }},
		{"train", func() {
			if grad == nil {
				grad = gpt.NewWeights(w.Config)
			}
			trainer.Loss(w, grad, [][]int32{text[:129]})
		}},
	} {
		b.Run(job.name, func(b *testing.B) {
			job.run() // allocates the buffers
			for b.Loop() {
				job.run()
			}
		})
	}
}
