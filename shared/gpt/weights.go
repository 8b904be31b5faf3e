package gpt

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"lmcipher/shared/kernel"
)

// Weights holds a model's parameters, or a gradient with respect to them.
type Weights struct {
	Config
	// Data is the one block that all the other fields point into.
	Data []float32
	// Tensors lists the parts of Data in order, under their Hugging Face names.
	Tensors []Tensor

	Token    kernel.Mat // V×C
	Position kernel.Mat // Context×C
	// Head is the output layer, V×C. In a tied model it is Token.
	Head kernel.Mat

	blocks []block
	final  norm
}

// A Tensor is one named matrix, or a vector held as a matrix of one row.
type Tensor struct {
	kernel.Mat
	Name   string
	Vector bool
}

type block struct {
	norm1             norm
	qkv, attentionOut linear // C×3C, C×C
	norm2             norm
	up, down          linear // C×Inner, Inner×C
}

const embeddingName, headName = "wte.weight", "lm_head.weight"

// NewWeights allocates zeros in the shape of c, which must pass Check.
func NewWeights(c Config) *Weights {
	var block kernel.Mat
	block.Resize(1, c.Parameters())
	return layout(c, block.Data)
}

// Parameters counts the model's weights.
func (c Config) Parameters() int {
	n := 0
	for _, t := range layout(c, nil).Tensors {
		n += t.Rows * t.Cols
	}
	return n
}

// layout hands out data to the tensors. With nil it gives their shapes alone.
func layout(c Config, data []float32) *Weights {
	w := &Weights{Config: c, Data: data}
	take := func(name string, rows, cols int, vector bool) kernel.Mat {
		m := kernel.Mat{Rows: rows, Cols: cols}
		if w.Data != nil {
			m, data = kernel.View(data, rows, cols), data[rows*cols:]
		}
		w.Tensors = append(w.Tensors, Tensor{Mat: m, Name: name, Vector: vector})
		return m
	}
	newNorm := func(name string) norm {
		return norm{take(name+".weight", 1, c.Width, true).Data, take(name+".bias", 1, c.Width, true).Data}
	}
	newLinear := func(name string, in, out int) linear {
		return linear{take(name+".weight", in, out, false), take(name+".bias", 1, out, true).Data}
	}

	w.Token = take(embeddingName, c.Vocab, c.Width, false)
	w.Position = take("wpe.weight", c.Context, c.Width, false)
	for l := range c.Layers {
		h := fmt.Sprintf("h.%d.", l)
		w.blocks = append(w.blocks, block{
			norm1:        newNorm(h + "ln_1"),
			qkv:          newLinear(h+"attn.c_attn", c.Width, 3*c.Width),
			attentionOut: newLinear(h+"attn.c_proj", c.Width, c.Width),
			norm2:        newNorm(h + "ln_2"),
			up:           newLinear(h+"mlp.c_fc", c.Width, c.Inner),
			down:         newLinear(h+"mlp.c_proj", c.Inner, c.Width),
		})
	}
	w.final = newNorm("ln_f")
	w.Head = w.Token
	if !c.Tied {
		w.Head = take(headName, c.Vocab, c.Width, false)
	}
	return w
}

// Trunk lists every tensor but an untied output layer.
func (w *Weights) Trunk() []Tensor {
	if w.Tied {
		return w.Tensors
	}
	return w.Tensors[:len(w.Tensors)-1]
}

// RandomWeights returns an untrained model, initialised as GPT-2 was: normal
// matrices with deviation 0.02, less where they write to the residual stream.
func RandomWeights(c Config, seed uint64) *Weights {
	w := NewWeights(c)
	for i, t := range w.Tensors {
		if t.Vector {
			if strings.HasSuffix(t.Name, ".weight") {
				kernel.Affine(t.Data, t.Data, 0, 1)
			}
			continue
		}
		deviation := 0.02
		if strings.Contains(t.Name, "c_proj") {
			deviation /= math.Sqrt(float64(2 * c.Layers))
		}
		rng := rand.New(rand.NewPCG(seed, uint64(i)))
		for j := range t.Data {
			t.Data[j] = float32(rng.NormFloat64() * deviation)
		}
	}
	return w
}
