package gpt

import (
	"math"
	"math/rand/v2"

	"lmcipher/shared/kernel"
)

// Weights holds a model's parameters, or a gradient with respect to them, and the
// description of how they are used.
type Weights struct {
	Config
	// Graph lists the layers up to the output layer, and Slots has the widths of the
	// matrices that pass between them.
	Graph []Layer
	Slots []int

	// Tensors lists the parameters in the order of Graph, and then an untied output
	// layer, under their Hugging Face names. A loaded model keeps its large matrices
	// in 16 bits if they are stored so; all other tensors are float32.
	Tensors []Tensor
	// Data is the one block that all the tensors point into, if there is one. There
	// is in the result of NewWeights, and in a small model.
	Data []float32

	Token kernel.Mat // V×C
	// Head is the output layer, V×C. In a tied model it is Token.
	Head kernel.Mat

	// prepared is set only in the result of Model.Prepared.
	prepared *prepared
}

// A Tensor is one named matrix, or a vector held as a matrix of one row.
type Tensor struct {
	kernel.Mat
	Name   string
	Vector bool
}

// Len counts the tensor's weights.
func (t Tensor) Len() int { return t.Rows * t.Cols }

// Read fills dst with the weights from number first on, row after row.
func (t Tensor) Read(dst []float32, first int) {
	if t.Data != nil {
		copy(dst, t.Data[first:])
		return
	}
	t.Reshape(1, t.Len()).Slice(0, first, 1, len(dst)).ReadRow(dst, 0)
}

// Floats returns all the weights, which the caller must not change. Those of a
// 16-bit tensor are a new copy.
func (t Tensor) Floats() []float32 {
	if t.Data != nil {
		return t.Data
	}
	var wide kernel.Mat
	wide.Set(t.Mat)
	return wide.Data
}

func (t Tensor) shape() []uint64 {
	if t.Vector {
		return []uint64{uint64(t.Cols)}
	}
	return []uint64{uint64(t.Rows), uint64(t.Cols)}
}

// Parameters counts the model's weights.
func (c Config) Parameters() int { return describe(c).Len() }

// Len is Parameters for weights that are at hand, which is quicker.
func (w *Weights) Len() int {
	n := 0
	for i := range w.Tensors {
		n += w.Tensors[i].Len()
	}
	return n
}

// NewWeights allocates float32 zeros in the shape of c, which must pass Check.
func NewWeights(c Config) *Weights {
	w := describe(c)
	w.allocate(math.MaxInt, func(Tensor) (is16Bit, bfloat bool) { return false, false })
	return w
}

// allocate gives every tensor zeros, in the format that it is told. Tensors of one
// format share a block of memory until it has blockWeights weights or more.
func (w *Weights) allocate(blockWeights int, format func(Tensor) (is16Bit, bfloat bool)) {
	type key struct{ is16Bit, bfloat bool }
	type group struct {
		key
		tensors []*Tensor
		weights int
	}
	var groups []*group
	open := map[key]*group{}
	for i, t := range w.Tensors {
		is16Bit, bfloat := format(t)
		k := key{is16Bit, is16Bit && bfloat}
		if open[k] == nil || open[k].weights >= blockWeights {
			open[k] = &group{key: k}
			groups = append(groups, open[k])
		}
		open[k].tensors, open[k].weights = append(open[k].tensors, &w.Tensors[i]), open[k].weights+t.Len()
	}
	for _, g := range groups {
		var block kernel.Mat
		if g.is16Bit {
			block.Resize16(1, g.weights, g.bfloat)
		} else {
			block.Resize(1, g.weights)
		}
		if len(groups) == 1 {
			w.Data = block.Data
		}
		for _, t := range g.tensors {
			t.Mat, block = block.Reshape(t.Rows, t.Cols), block.Slice(0, t.Len(), 1, block.Cols-t.Len())
		}
	}
	w.Token, w.Head = w.Tensors[0].Mat, w.Tensors[0].Mat
	if !w.Tied {
		w.Head = w.Tensors[len(w.Tensors)-1].Mat
	}
}

// Backbone lists every tensor but an untied output layer.
func (w *Weights) Backbone() []Tensor {
	if w.Tied {
		return w.Tensors
	}
	return w.Tensors[:len(w.Tensors)-1]
}

// RandomWeights returns an untrained model, initialised as GPT-2 was: normal
// matrices with deviation 0.02, less where they add to the residual stream.
func RandomWeights(c Config, seed uint64) *Weights {
	w := NewWeights(c)
	residual := make([]bool, len(w.Tensors))
	for _, l := range w.Graph {
		if gain := w.Tensors[l.Weight].Data; l.Kind == Norm {
			kernel.Affine(gain, gain, 0, 1)
		} else if l.Kind == Linear {
			residual[l.Weight] = l.Adds
		}
	}
	kernel.AllThreads().Each(len(w.Tensors), func(_, i int) {
		t, deviation := w.Tensors[i], 0.02
		if t.Vector {
			return
		}
		if residual[i] {
			deviation /= math.Sqrt(float64(2 * c.Layers))
		}
		rng := rand.New(rand.NewPCG(seed, uint64(i)))
		for j := range t.Data {
			t.Data[j] = float32(rng.NormFloat64() * deviation)
		}
	})
	return w
}
