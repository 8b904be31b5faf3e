package gpt

import "lmcipher/shared/kernel"

// A Cache holds the attention keys and values of one sequence's tokens so far.
type Cache struct {
	length int
	// keys has a row for each layer and channel and a column for each token, and
	// values a row for each layer and token, so that both are read along rows.
	keys, values kernel.Mat
	scores       kernel.Mat // a row for each head
}

// Reset empties the cache and makes room for capacity tokens of a model shaped as c.
func (k *Cache) Reset(c Config, capacity int) {
	k.length = 0
	k.keys.Resize(c.Layers*c.Width, padded(capacity))
	k.values.Resize(c.Layers*padded(capacity), c.Width)
	k.scores.Resize(c.Heads, padded(capacity))
}

// Step appends tokens[i] to the sequence of caches[i], and returns a row for
// each. The result is valid until the next call. There is no Backward for it.
func (p *Pass) Step(w *Weights, caches []*Cache, tokens []int32) Output {
	p.tokens, p.positions = append(p.tokens[:0], tokens...), p.positions[:0]
	for _, k := range caches {
		p.positions = append(p.positions, k.length)
		k.length++
	}
	return p.run(w, func(layer int, a *layerState) {
		p.Threads.For(len(caches), rowCost*w.Width*caches[0].length, func(lo, hi int) {
			for i := lo; i < hi; i++ {
				caches[i].attend(w.Config, layer, a.attended.SliceRows(i, 1), a.qkv.SliceRows(i, 1))
			}
		})
	})
}

// attend stores the newest token's key and value, and sets attended (1×C) from qkv (1×3C).
func (k *Cache) attend(c Config, layer int, attended, qkv kernel.Mat) {
	keys := k.keys.Slice(layer*c.Width, 0, c.Width, padded(k.length))
	values := k.values.SliceRows(layer*k.keys.Cols, k.length)
	for i, v := range qkv.Data[c.Width : 2*c.Width] {
		keys.Data[i*keys.Stride+k.length-1] = v
	}
	copy(values.Row(k.length-1), qkv.Data[2*c.Width:])

	width, scale := c.Width/c.Heads, c.AttentionScale(layer)
	for h := range c.Heads {
		scores := k.scores.Slice(h, 0, 1, keys.Cols)
		serial.MatMul(scores, qkv.Slice(0, h*width, 1, width), keys.SliceRows(h*width, width))
		softmax(scores.Row(0), k.length, scale)
		serial.MatMul(attended.Slice(0, h*width, 1, width), scores.Slice(0, 0, 1, k.length), values.Slice(0, h*width, k.length, width))
	}
}
