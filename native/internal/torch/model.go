//go:build torch

package torch

import (
	"math"
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/gpt"
)

// activations is indexed by gpt.Config.ActivationCode.
var activations = []func(tensor.Tensor) tensor.Tensor{tensor.Tensor.TanhGELU, tensor.Tensor.GELU, tensor.Tensor.ReLU, tensor.Tensor.SiLU}

// A cache has the keys and values of a batch's first length positions.
type cache struct {
	blocks tensor.Tensor // blocks × 2 × B·key-value heads × T × a head's width
	length int
}

func (e *engine) newCache(chunks, positions int) *cache {
	_, keyValueHeads, width := e.model.HeadShape()
	return &cache{blocks: tensor.Empty[float32](e.model.Layers, 2, chunks*keyValueHeads, positions, width)}
}

// A state is the backbone's output, B×T×C, before and after the final gain and bias.
type state struct{ normalised, hidden tensor.Tensor }

// A pass is one walk over the model's graph. Its positions start at first.
type pass struct {
	*engine
	w, slots                 []tensor.Tensor
	chunks, first, positions int
	mask                     tensor.Tensor // a row for each query of a group of heads, and a column for each key
	past                     *cache
	block                    int // counts the Attention layers so far
}

// forward runs the backbone w, as weights.on returns it, on the same number of tokens
// from each chunk. With a cache, they follow those in it and are added to it.
func (e *engine) forward(w []tensor.Tensor, past *cache) state {
	graph, embedded := e.model.Graph, w[tokenTable]
	p := pass{engine: e, w: w, slots: make([]tensor.Tensor, len(e.model.Slots)), chunks: embedded.Shape()[0], positions: embedded.Shape()[1], past: past}
	if past != nil {
		p.first = past.length
		past.length += p.positions
	}
	heads, keyValueHeads, _ := e.model.HeadShape()
	causal := tensor.Full(math.Inf(-1), p.positions, p.first+p.positions).Upper(p.first + 1)
	p.mask = tensor.Concat(0, slices.Repeat([]tensor.Tensor{causal}, heads/keyValueHeads)...)

	// Each slot has a pool, so that a result is freed as soon as another replaces it.
	pools := make([]tensor.Pool, len(p.slots))
	defer func() {
		for i := range pools {
			pools[i].Free()
		}
	}()
	p.slots[graph[0].Out] = embedded.Reshape(-1, e.model.Width)
	for _, l := range graph[1 : len(graph)-1] {
		mark := tensor.Mark()
		y := p.layer(l)
		if l.Adds {
			y = y.Add(p.slots[l.Out])
		}
		pools[l.Out].Free()
		p.slots[l.Out] = pools[l.Out].Keep(y)
		tensor.Release(mark)
	}
	last := graph[len(graph)-1]
	normalised := p.normalise(last)
	return state{normalised.Reshape(p.chunks, p.positions, -1), p.gainAndBias(last, normalised).Reshape(p.chunks, p.positions, -1)}
}

// layer returns a layer's result, as N rows.
func (p *pass) layer(l gpt.Layer) tensor.Tensor {
	rows, weight := p.chunks*p.positions, p.w[l.Weight]
	switch l.Kind {
	case gpt.PositionEmbedding:
		return weight.Narrow(1, p.first, p.positions).Repeat(p.chunks).Reshape(rows, -1)
	case gpt.Norm:
		if l.Centred && l.Bias != 0 && copies(weight) == 1 { // libtorch has this as one operation
			return p.groups(l).LayerNorm(weight.Reshape(-1), p.w[l.Bias].Reshape(-1), p.model.Epsilon).Reshape(rows, -1)
		}
		return p.gainAndBias(l, p.normalise(l)).Reshape(rows, -1)
	case gpt.Linear:
		return p.linear(l).Reshape(rows, -1)
	case gpt.Rotary:
		_, _, width := p.model.HeadShape()
		x, angles := p.slots[l.Out].Reshape(p.chunks, p.positions, -1, 2, width/2), p.angles.Narrow(0, p.first, p.positions)
		a, b, cos, sin := x.Narrow(3, 0, 1), x.Narrow(3, 1, 1), angles.Narrow(2, 0, 1), angles.Narrow(2, 1, 1)
		return tensor.Concat(3, a.Mul(cos).Sub(b.Mul(sin)), b.Mul(cos).Add(a.Mul(sin))).Reshape(rows, -1)
	case gpt.Attention:
		return p.attend(l)
	case gpt.Activation:
		y := activations[p.model.ActivationCode()](p.slots[l.In[0]])
		if len(l.In) > 1 {
			return y.Mul(p.slots[l.In[1]])
		}
		return y
	}
	panic("the libtorch back end has no layer of the kind " + l.Kind)
}

// copies returns 1 for a weight that all chunks share, and B if each has its own.
func copies(weight tensor.Tensor) int { return weight.Shape()[0] }

func (p *pass) linear(l gpt.Layer) tensor.Tensor {
	x, weight := p.slots[l.In[0]], p.w[l.Weight]
	n := copies(weight)
	if n == 1 {
		// Only for plain matrices does autograd lay a transposed weight's gradient out as the weight is.
		weight = weight.Reshape(weight.Shape()[1:]...)
	} else {
		x = x.Reshape(n, p.positions, -1)
	}
	if l.Transposed {
		weight = weight.T()
	}
	switch {
	case l.Bias == 0:
		return x.MatMul(weight)
	case n == 1:
		return p.w[l.Bias].Reshape(-1).AddProduct(x, weight)
	}
	return p.w[l.Bias].AddProducts(1, x, weight)
}

// groups returns a norm's input with a row for each group that it normalises.
func (p *pass) groups(l gpt.Layer) tensor.Tensor {
	return p.slots[l.In[0]].Reshape(-1, p.model.Tensors[l.Weight].Cols)
}

func (p *pass) normalise(l gpt.Layer) tensor.Tensor {
	if l.Centred {
		return p.groups(l).LayerNorm(tensor.Tensor{}, tensor.Tensor{}, p.model.Epsilon)
	}
	return p.groups(l).RMSNormalise(p.model.Epsilon)
}

func (p *pass) gainAndBias(l gpt.Layer, normalised tensor.Tensor) tensor.Tensor {
	gain := p.w[l.Weight]
	y := normalised.Reshape(copies(gain), -1, normalised.Shape()[1]).Mul(gain)
	if l.Bias == 0 {
		return y
	}
	return y.Add(p.w[l.Bias])
}

// attend is spelt out because libtorch's fused attention may use TF32 on a GPU
// whatever the settings. Query heads that share keys and values are stacked, so that
// one product serves them all.
func (p *pass) attend(l gpt.Layer) tensor.Tensor {
	heads, keyValueHeads, width := p.model.HeadShape()
	input := func(i, heads int) tensor.Tensor {
		columns := p.slots[l.In[i]].Narrow(1, l.Columns[i], heads*width)
		return columns.Reshape(p.chunks, p.positions, heads, width).Permute(0, 2, 1, 3).Reshape(p.chunks*keyValueHeads, -1, width)
	}
	queries, keysAndValues := input(0, heads), []tensor.Tensor{input(1, keyValueHeads), input(2, keyValueHeads)}
	if p.past != nil {
		for i, fresh := range keysAndValues {
			stored := p.past.blocks.At(p.block).At(i)
			stored.Narrow(1, p.first, p.positions).Set(fresh)
			keysAndValues[i] = stored.Narrow(1, 0, p.first+p.positions)
		}
	}
	p.block++
	attended := p.mask.AddProducts(float64(l.Scale), queries, keysAndValues[0].T()).Softmax().MatMul(keysAndValues[1])
	return attended.Reshape(p.chunks, heads, p.positions, width).Permute(0, 2, 1, 3).Reshape(p.chunks*p.positions, -1)
}
