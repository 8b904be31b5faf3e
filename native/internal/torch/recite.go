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

// recite decodes recitals that have the same backbone weights.
func (e *engine) recite(ctx context.Context, recitals []backend.Recital, x extent) ([][]byte, error) {
	heads, thetas, shortest := make([]headSpan, len(recitals)), make([][]float32, len(recitals)), x.positions
	for i, r := range recitals {
		heads[i], thetas[i] = headSpan{r.Space.Head, len(r.Prompt) - 1, r.MaxTokens}, r.Theta
		shortest = min(shortest, len(r.Prompt))
	}
	d := decoder{engine: e, chunks: len(recitals), backbone: e.base, past: e.newCache(len(recitals), x.positions)}
	if space := recitals[0].Space; space.Backbone != nil {
		_, theta := space.Split(thetas[0])
		d.backbone = e.projection(space, nil).project(tensor.Upload(theta))
	}
	downs, offsets := e.uploadHeads(heads, x)
	matrices := e.uploadMatrices(heads, thetas, x.features)
	d.adapters, d.biases = matrices.MatMul(downs), offsets.MatMul(matrices.T())

	if slices.ContainsFunc(recitals, func(r backend.Recital) bool { return r.Bias != nil }) {
		all := make([]float32, len(recitals)*x.positions*subspace.CodeBits)
		for i, r := range recitals {
			copy(all[(i*x.positions+len(r.Prompt)-1)*subspace.CodeBits:], r.Bias)
		}
		d.codeBiases = new(tensor.Upload(all, len(recitals), x.positions, subspace.CodeBits))
		d.codes = tensor.Upload(subspace.NewCodes(e.model.Vocab).Data, subspace.CodeBits, e.model.Vocab)
	}

	// One pass reads as much of the prompts as every recital has.
	var prompts []int32
	for _, r := range recitals {
		prompts = append(prompts, r.Prompt[:shortest]...)
	}
	return backend.Decode(ctx, e.model.Tokenizer.Piece, recitals, func(position int, running []int, tokens []int32) error {
		inputs := tokens // a recital that has ended keeps its row of the batch
		if position < shortest-1 {
			return nil
		} else if position == shortest-1 {
			inputs = prompts
		}
		predictions := d.predict(inputs)
		for _, i := range running {
			tokens[i] = int32(predictions[i])
		}
		return nil
	})
}

// A decoder extends a batch of chunks.
type decoder struct {
	*engine
	chunks   int
	backbone []tensor.Tensor
	past     *cache
	// The bit logits at position t, with the normalised hidden state u, are adapter·u + bias[t].
	adapters, biases tensor.Tensor // B×R×C, B×T×R
	// codeBiases are the recitals' (B×T×32), or nil if none has any, and codes is 32×V.
	codeBiases *tensor.Tensor
	codes      tensor.Tensor
}

// predict reads the same number of tokens for each chunk, and returns the best to follow them.
func (d decoder) predict(tokens []int32) []int64 {
	defer tensor.Release(tensor.Mark())
	s := d.forward(d.backbone, d.backbone[tokenTable].Rows(tensor.Upload(tokens)), d.chunks, d.past)
	last := func(t tensor.Tensor) tensor.Tensor { return t.Reshape(d.chunks, -1, d.model.Width).Narrow(1, -1, 1) }
	bitLogits := d.biases.Narrow(1, d.past.length-1, 1).AddProducts(1, last(s.normalised), d.adapters.T())
	logits := last(s.hidden).Reshape(d.chunks, -1).MatMul(d.output.T())
	if d.codeBiases != nil {
		logits = logits.AddProduct(d.codeBiases.Narrow(1, d.past.length-1, 1).Reshape(d.chunks, -1), d.codes)
	}
	_, best := logits.AddProduct(bitLogits.Reshape(d.chunks, -1), d.bits.T()).Max()
	return tensor.Download[int64](best)
}
