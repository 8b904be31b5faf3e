package bench

import (
	"context"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm"
)

const stepTokens, decodeTokens = 128, 32

// gpt2 times steps and decoding at GPT-2's size, on seeded weights.
func (b Bench) gpt2(ctx context.Context) error {
	c := gpt.GPT2()
	model := &gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(c.Vocab)}
	text := make([]int32, stepTokens+1)
	for i := range text {
		text[i] = int32(i * 389 % c.Vocab)
	}
	if b.OnCPU {
		pass, grad := gpt.Pass{Threads: kernel.AllThreads(), Train: true}, gpt.NewWeights(c)
		if err := b.time(Result{Name: "engine", About: "GPT-2 forward and backward, all weights", Tokens: stepTokens}, func() error {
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
		trunk       subspace.Trunk
	}{
		{"sparse", "GPT-2 step, output layer frozen, sparse projection", subspace.Sparse{}},
		{"fastfood", "GPT-2 step of the paper's method", &subspace.Fastfood{}},
	} {
		task := backend.Task{Space: subspace.Space{Trunk: job.trunk, Dim: selm.PaperDim}, Texts: []backend.Text{{Prompt: text[:1], Tokens: text[1:]}}}
		if err := b.time(Result{Name: job.name, About: job.about, Tokens: stepTokens}, func() error {
			_, err := device.Step(ctx, []backend.Task{task}, [][]float32{make([]float32, selm.PaperDim)})
			return err
		}); err != nil {
			return err
		}
	}
	return b.time(Result{Name: "decode", About: "GPT-2 greedy decoding, one sequence", Tokens: decodeTokens}, func() error {
		_, err := device.Recite(ctx, []backend.Recital{{Prompt: text[:1], MaxTokens: decodeTokens, Length: 100 * decodeTokens}})
		return err
	})
}
