//go:build torch

package torch

import (
	"context"
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// Recite implements backend.Backend.
func (e *engine) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	texts, extents := make([][]byte, len(recitals)), make([]extent, len(recitals))
	for i, r := range recitals {
		extents[i] = extentOf(r.Space, r.Positions())
	}
	return texts, backend.EachBatch(extents, e.join(e.recitalFloats), func(lo, hi int, x extent) error {
		return e.run(ctx, func() error {
			some, err := e.recite(ctx, recitals[lo:hi], x)
			copy(texts[lo:], some)
			return err
		})
	})
}

// recite decodes one batch. A recital that has ended keeps its row.
func (e *engine) recite(ctx context.Context, recitals []backend.Recital, x extent) ([][]byte, error) {
	d := e.newDecoder(recitals, x)
	return backend.DecodeAhead(ctx, e.model.Tokenizer.Piece, recitals, func(from, to int) (func(recital, position int) int32, error) {
		for d.past.length < to {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			d.extend()
		}
		defer tensor.Release(tensor.Mark())
		next := tensor.Download[int64](d.tokens.Narrow(1, from+1, to-from))
		return func(recital, position int) int32 { return int32(next[recital*(to-from)+position-from]) }, nil
	})
}

// A decoder extends a batch of chunks.
type decoder struct {
	*engine
	backbone weights
	past     *cache
	// tokens is B×(T+1). It has the prompts, then the tokens decoded so far, and then -1.
	tokens         tensor.Tensor
	shortestPrompt int
	// scorers each add to the logits (B×V) at a position, given its normalised hidden states (B×1×C).
	scorers []func(logits, normalised tensor.Tensor, position int) tensor.Tensor
}

func (e *engine) newDecoder(recitals []backend.Recital, x extent) *decoder {
	n := len(recitals)
	d := &decoder{engine: e, backbone: e.untuned(), past: e.newCache(n, x.positions)}
	spaces, thetas, firsts := make([]subspace.Space, n), make([][]float32, n), make([]int, n)
	for i, r := range recitals {
		spaces[i], thetas[i], firsts[i] = r.Space, r.Theta, len(r.Prompt)-1
	}
	longestPrompt := slices.Max(firsts) + 1
	prompts := slices.Repeat([]int32{-1}, n*longestPrompt)
	for i, r := range recitals {
		copy(prompts[i*longestPrompt:], r.Prompt)
	}
	d.tokens, d.shortestPrompt = tensor.As[int64](tensor.Full(-1, n, x.positions+1)), slices.Min(firsts)+1
	d.tokens.Narrow(1, 0, longestPrompt).Set(tensor.Upload(prompts, n, longestPrompt))

	if e.paddedDim(x) > 0 {
		matrices, backbones := e.uploadThetas(spaces, thetas, x)
		if x.dim > 0 {
			d.backbone = e.projection(spaces, x).project(backbones)
		}
		if x.features > 0 {
			d.addHeads(e.newHeads(spaces, firsts, x), matrices)
		}
	}
	if slices.ContainsFunc(recitals, func(r backend.Recital) bool { return r.Bias != nil }) {
		d.addBiases(recitals, x)
	}
	return d
}

func (d *decoder) addHeads(h heads, matrices tensor.Tensor) {
	// The bit logits at position t, with the normalised hidden state u, are adapter·u + offset[t].
	adapters, offsets := matrices.MatMul(h.downs), h.offsets.MatMul(matrices.T()) // B×R×C, B×T×R
	d.scorers = append(d.scorers, func(logits, normalised tensor.Tensor, position int) tensor.Tensor {
		bitLogits := offsets.Narrow(1, position, 1).AddProducts(1, normalised, adapters.T())
		return logits.AddProduct(bitLogits.Reshape(-1, d.rank()), d.bits.T())
	})
}

func (d *decoder) addBiases(recitals []backend.Recital, x extent) {
	all := make([]float32, len(recitals)*x.positions*subspace.CodeBits)
	for i, r := range recitals {
		copy(all[(i*x.positions+len(r.Prompt)-1)*subspace.CodeBits:], r.Bias)
	}
	biases := tensor.Upload(all, len(recitals), x.positions, subspace.CodeBits)
	// subspace.Codes are the words of the stream whose key is zero.
	codes := signMatrices(uploadStreams(make([]subspace.Stream, 1)), d.model.Vocab, subspace.CodeBits).At(0)
	d.scorers = append(d.scorers, func(logits, _ tensor.Tensor, position int) tensor.Tensor {
		return logits.AddProduct(biases.Narrow(1, position, 1).Reshape(-1, subspace.CodeBits), codes.T())
	})
}

// extend has the model read one token of each chunk, or at first as much of the prompts
// as all have. It appends the best token to each chunk whose prompt does not go on.
func (d *decoder) extend() {
	defer tensor.Release(tensor.Mark())
	s := d.forward(d.backbone.on(d.tokens.Narrow(1, d.past.length, max(d.shortestPrompt-d.past.length, 1))), d.past)
	logits := s.hidden.Narrow(1, -1, 1).Reshape(-1, d.model.Width).MatMul(d.output.T())
	for _, add := range d.scorers {
		logits = add(logits, s.normalised.Narrow(1, -1, 1), d.past.length-1)
	}
	_, best := logits.Max()
	next := d.tokens.Narrow(1, d.past.length, 1)
	next.Set(next.Less(tensor.Full(0, 1)).Choose(best.Reshape(-1, 1), next))
}
