//go:build torch

package torch

import (
	"math"

	"lmcipher/native/internal/torch/internal/tensor"
)

// A backbone's tensors are matrices in the order of gpt.Weights.Trunk: two tables,
// the blocks, and the final norm's gain and bias.
const tokenTable, positionTable, firstBlock = 0, 1, 2

// Within a block, each layer is a weight and then a bias.
const norm1, qkv, merge, norm2, up, down, blockTensors = 0, 2, 4, 6, 8, 10, 12

// activations is indexed by gpt.Config.ActivationCode.
var activations = []func(tensor.Tensor) tensor.Tensor{tensor.Tensor.TanhGELU, tensor.Tensor.GELU, tensor.Tensor.ReLU}

// A cache has the keys and values of a batch's first length positions.
type cache struct {
	layers tensor.Tensor // layers × 2 × B·heads × T × C/heads
	length int
}

func (e *engine) newCache(chunks, positions int) *cache {
	m := e.model
	return &cache{layers: tensor.Empty(m.Layers, 2, chunks*m.Heads, positions, m.Width/m.Heads)}
}

// A state is the backbone's output, N×C, before and after the final gain and bias.
type state struct{ unit, hidden tensor.Tensor }

// forward runs the backbone w on the embeddings (N×C) of the same number of tokens
// from each chunk. With a cache, they follow those in it and are added to it.
func (e *engine) forward(w []tensor.Tensor, embedded tensor.Tensor, chunks int, past *cache) state {
	m, first := e.model, 0
	positions := embedded.Shape()[0] / chunks
	if past != nil {
		first = past.length
		past.length += positions
	}
	a := attention{chunks: chunks, heads: m.Heads, first: first, positions: positions, past: past}
	a.mask = tensor.Full(math.Inf(-1), positions, first+positions).Upper(first + 1)

	x := embedded.Reshape(chunks, positions, m.Width).Add(w[positionTable].Narrow(0, first, positions)).Reshape(-1, m.Width)
	for layer := range m.Layers {
		x = tensor.KeepResult(func() tensor.Tensor { return e.block(w[firstBlock+layer*blockTensors:], x, a, layer) })
	}
	unit := x.LayerNorm(tensor.Tensor{}, tensor.Tensor{}, m.Epsilon)
	return state{unit, unit.Mul(w[len(w)-2]).Add(w[len(w)-1])}
}

func (e *engine) block(w []tensor.Tensor, x tensor.Tensor, a attention, layer int) tensor.Tensor {
	m := e.model
	linear := func(at int, x tensor.Tensor) tensor.Tensor { return w[at+1].AddProduct(x, w[at]) }
	norm := func(at int, x tensor.Tensor) tensor.Tensor {
		return x.LayerNorm(w[at].Reshape(-1), w[at+1].Reshape(-1), m.Epsilon)
	}
	x = x.Add(linear(merge, a.attend(linear(qkv, norm(norm1, x)), layer, float64(m.AttentionScale(layer)))))
	return x.Add(linear(down, activations[m.ActivationCode()](linear(up, norm(norm2, x)))))
}

// attention is what a pass's layers share. Its positions start at first.
type attention struct {
	chunks, heads, first, positions int
	mask                            tensor.Tensor // positions × first+positions
	past                            *cache
}

// attend takes queries, keys and values (N×3C) and returns N×C. It is spelt out
// because libtorch's fused attention may use TF32 on a GPU whatever the settings.
func (a attention) attend(packed tensor.Tensor, layer int, scale float64) tensor.Tensor {
	parts := packed.Reshape(a.chunks, a.positions, 3, a.heads, -1).Permute(2, 0, 3, 1, 4).Reshape(3, a.chunks*a.heads, a.positions, -1)
	queries, memory := parts.At(0), parts.Narrow(0, 1, 2)
	if a.past != nil {
		stored := a.past.layers.At(layer)
		stored.Narrow(2, a.first, a.positions).Set(memory)
		memory = stored.Narrow(2, 0, a.first+a.positions)
	}
	mixed := a.mask.AddProducts(scale, queries, memory.At(0).T()).Softmax().MatMul(memory.At(1))
	return mixed.Reshape(a.chunks, a.heads, a.positions, -1).Permute(0, 2, 1, 3).Reshape(a.chunks*a.positions, -1)
}
