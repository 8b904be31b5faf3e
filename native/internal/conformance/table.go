package conformance

import (
	"io/fs"
	"math"
	"math/rand/v2"
	"sync"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
)

// A shape is a model, and the lengths of the texts that go to it in one call.
type shape struct {
	name    string
	model   func() *gpt.Model
	lengths []int
	large   bool
}

var shapes = []shape{
	{name: "tiny", model: tiny.Model, lengths: []int{64, 64, 17, 1, 126}},
	{name: "odd-sizes", lengths: []int{1, 38, 7, 7}, model: seeded(func(c *gpt.Config) {
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 300, 40, 18, 3, 3, 35
	})},
	{name: "untied-erf", lengths: []int{70, 5}, model: seeded(func(c *gpt.Config) {
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 2049, 75, 65, 2, 5, 129
		c.Tied, c.Activation, c.ScaleByLayer = false, "gelu", true
	})},
	{name: "narrow-relu", lengths: []int{2, 1}, model: seeded(func(c *gpt.Config) {
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 256, 4, 4, 1, 4, 1
		c.Activation, c.ScaleByWidth, c.Epsilon = "relu", false, 0.1
	})},
	{name: "wide-vocabulary", lengths: []int{6}, model: seeded(func(c *gpt.Config) {
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 70_001, 16, 8, 1, 1, 8
	})},
	{name: "llama-biases", lengths: []int{38, 3, 3}, model: seeded(func(c *gpt.Config) {
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 300, 40, 20, 2, 2, 35
		c.Type, c.Activation, c.Rotary.Base, c.Tied = "llama", "silu", 100, false
		c.QKVBias, c.OutputBias, c.FeedForwardBias = true, true, true
		c.HeadWidth = 70 // more than a GPU's attention kernels take at once
	})},
	{name: "qwen3-grouped", lengths: []int{35, 6}, model: seeded(func(c *gpt.Config) {
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 2049, 40, 65, 2, 6, 33
		c.Type, c.Activation, c.Rotary.Base = "qwen3", "silu", 1000
		c.KeyValueHeads, c.HeadWidth, c.QKNorm = 2, 14, true
	})},
	{name: "bfloat16", lengths: []int{10}, model: inBfloat16(seeded(func(c *gpt.Config) {
		c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 1100, 16, 64, 1, 2, 1030
		c.Type, c.Activation, c.Rotary.Base, c.KeyValueHeads = "llama", "silu", 1000, 1
	}))},
	{name: "gpt2-size", lengths: []int{12}, large: true, model: seeded(func(*gpt.Config) {})},
}

// seeded returns a model with GPT-2's configuration after change, and seeded random
// weights. Unlike a freshly initialised model, its biases, norm gains and attention
// scores are large enough that a mistake in any of them changes the output.
func seeded(change func(*gpt.Config)) func() *gpt.Model {
	return sync.OnceValue(func() *gpt.Model {
		c := gpt.GPT2()
		change(&c)
		c.Start = 0
		w, rng := gpt.RandomWeights(c, 1), rand.New(rand.NewPCG(1, 2))
		for _, t := range w.Tensors {
			if t.Vector {
				kernel.Axpy(t.Data, uniform(rng, len(t.Data)), 0.2)
			} else {
				kernel.Affine(t.Data, t.Data, float32(50/math.Sqrt(float64(c.Width))), 0)
			}
		}
		return &gpt.Model{Weights: w, Tokenizer: gpt.NumberTokenizer(c.Vocab)}
	})
}

// inBfloat16 returns a model rounded, saved and loaded again, so that it holds its
// large matrices in 16 bits.
func inBfloat16(model func() *gpt.Model) func() *gpt.Model {
	return sync.OnceValue(func() *gpt.Model {
		m := model()
		for i, x := range m.Data {
			m.Data[i] = math.Float32frombits(math.Float32bits(x) &^ 0xffff)
		}
		files, err := m.Files()
		if err == nil {
			m, err = gpt.Load(func(name string) ([]byte, error) {
				if files[name] == nil {
					return nil, fs.ErrNotExist
				}
				return files[name], nil
			})
		}
		if err != nil {
			panic("conformance: " + err.Error())
		}
		return m
	})
}

func uniform(rng *rand.Rand, n int) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = 2*rng.Float32() - 1
	}
	return x
}

// A mode is a projection and a loss, with the margin that its cipher keeps.
type mode struct {
	name     string
	gain     float32 // 0 for no head
	backbone func(subspace.Seed) subspace.Backbone
	margin   float64
}

func sparse(seed subspace.Seed) subspace.Backbone   { return subspace.Sparse{Seed: seed} }
func fastfood(seed subspace.Seed) subspace.Backbone { return &subspace.Fastfood{Seed: seed} }

// At the low gain the model's own logits decide each token, and at the high one the head's bit logits do.
const lowGain, highGain = 2, 1024

var modes = []mode{
	{"head", highGain, nil, 4},
	{"head-low-gain", lowGain, nil, 0.25},
	{"all", highGain, sparse, 4},
	{"all-low-gain", lowGain, sparse, 0.25},
	{"sparse-cross-entropy", 0, sparse, 0.1},
	{"fastfood", 0, fastfood, 0.1},
}

// tasks returns a task and a θ for each length. They are the same on each call,
// but share nothing, since a Backbone may hold one back end's state.
func (s shape) tasks(m mode, model *gpt.Model) (tasks []backend.Task, thetas [][]float32) {
	rng := rand.New(rand.NewPCG(3, 4))
	tokens := func(n int) (list []int32) {
		for range n {
			list = append(list, rng.Int32N(int32(model.Vocab)))
		}
		return list
	}
	for i, n := range s.lengths {
		seed := subspace.Seed{byte(i), byte(n)}
		t := backend.Task{ID: i, Hinge: m.gain / 4, Texts: []backend.Text{{Prompt: tokens(1 + n%3), Tokens: tokens(n)}}}
		if m.gain > 0 || m.backbone != nil {
			t.Space.Dim = 97 + 9*n
		}
		if m.gain > 0 {
			t.Space.Head = subspace.Head{Seed: seed, Rank: subspace.Rank(model.Vocab), Features: 5 + 2*n, Gain: m.gain}
			t.Space.Dim += t.Space.Head.Dim()
		} else {
			t.Texts[0].Padding = n / 3
		}
		if m.backbone != nil {
			t.Space.Backbone = m.backbone(seed)
		}
		theta := uniform(rng, t.Space.Dim)
		if _, ok := t.Space.Backbone.(*subspace.Fastfood); ok {
			// This moves the largest tensor by about 0.05.
			kernel.Affine(theta, theta, float32(0.08/math.Sqrt(float64(len(theta)*model.Len()))), 0)
		}
		tasks, thetas = append(tasks, t), append(thetas, theta)
	}
	return tasks, thetas
}
