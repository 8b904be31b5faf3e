package bench

import (
	"context"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm"
)

// The lengths of the timed sequences, for a model whose context allows them.
const maxStepTokens, maxDecodeTokens = 128, 32

// SmallGPT2 is a Config that even a software adapter gets through in seconds.
func SmallGPT2() gpt.Config {
	c := gpt.GPT2()
	c.Vocab, c.Width, c.Layers, c.Heads, c.Inner, c.Start = 4096, 128, 2, 2, 512, 0
	return c
}

// steps times training steps and decoding.
func (b Bench) steps(ctx context.Context) error {
	c, name, model := b.Config, "model", b.Model
	if c.Type == "gpt2" {
		name, model = "small", &gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(c.Vocab)}
	}
	if c == gpt.GPT2() {
		name = "GPT-2"
	}
	stepTokens, decodeTokens := min(maxStepTokens, c.Context), min(maxDecodeTokens, c.Context)
	text := make([]int32, stepTokens+1)
	for i := range text {
		text[i] = int32(i * 389 % c.Vocab) // a prime stride spreads the ids over the vocabulary
	}
	if b.OnCPU {
		pass, grad := gpt.Pass{Threads: kernel.AllThreads(), Train: true}, gpt.NewWeights(c)
		if err := b.time(Result{Name: "engine", About: name + " forward and backward, all weights", Tokens: stepTokens}, func() error {
			pass.Loss(model.Weights, grad, [][]int32{text})
			return ctx.Err()
		}); err != nil {
			return err
		}
	}

	device, err := b.Open(model)
	if err != nil {
		return err
	}
	defer device.Close()
	for _, job := range []struct {
		name, about string
		backbone    subspace.Backbone
	}{
		{"sparse", name + " step, output layer frozen, sparse projection", subspace.Sparse{}},
		{"fastfood", name + " step of the paper's method", &subspace.Fastfood{}},
	} {
		task := backend.Task{Space: subspace.Space{Backbone: job.backbone, Dim: selm.PaperDim}, Texts: []backend.Text{{Prompt: text[:1], Tokens: text[1:]}}}
		if err := b.time(Result{Name: job.name, About: job.about, Tokens: stepTokens}, func() error {
			_, err := device.Step(ctx, []backend.Task{task}, [][]float32{make([]float32, selm.PaperDim)})
			return err
		}); err != nil {
			return err
		}
	}
	return b.time(Result{Name: "decode", About: name + " greedy decoding, one sequence", Tokens: decodeTokens}, func() error {
		_, err := device.Recite(ctx, []backend.Recital{{Prompt: text[:1], MaxTokens: decodeTokens, Length: 100 * decodeTokens}})
		return err
	})
}
