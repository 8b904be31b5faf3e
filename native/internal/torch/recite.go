//go:build torch

package torch

import (
	"context"
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
)

// Recite implements backend.Backend.
func (e *engine) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	voices, extents := make([]voice, len(recitals)), make([]extent, len(recitals))
	for i, r := range recitals {
		extents[i] = extentOf(r.Space, len(r.Prompt)+r.MaxTokens-1)
		voices[i] = voice{Recital: r, text: make([]byte, 0, min(r.Length, r.MaxTokens))}
	}
	for b := range e.batches(extents, e.recitalFloats) {
		if err := e.run(ctx, func() error { return e.recite(ctx, voices[b.lo:b.hi], b.extent) }); err != nil {
			return nil, err
		}
	}
	texts := make([][]byte, len(voices))
	for i, v := range voices {
		texts[i] = v.text
	}
	return texts, nil
}

// A voice is one recital under way.
type voice struct {
	backend.Recital
	text []byte
	done bool
}

// advance takes the model's answer to the first read tokens, and returns the
// next to feed it. A voice that is done keeps its place in the batch, unheard.
func (v *voice) advance(read int, answer int32, tokenizer *gpt.Tokenizer) int32 {
	if read < len(v.Prompt) {
		return v.Prompt[read]
	}
	if !v.done {
		piece := tokenizer.Piece(answer)
		v.text = append(v.text, piece...)
		v.done = len(piece) == 0 || len(v.text) >= v.Length || read >= len(v.Prompt)+v.MaxTokens-1
	}
	return answer
}

// recite decodes voices that share their backbone, all at the same position.
func (e *engine) recite(ctx context.Context, voices []voice, x extent) error {
	heads, thetas, shortest := make([]headSpan, len(voices)), make([][]float32, len(voices)), x.positions
	for i, v := range voices {
		heads[i], thetas[i] = headSpan{v.Space.Head, len(v.Prompt) - 1, v.MaxTokens}, v.Theta
		shortest = min(shortest, len(v.Prompt))
	}
	d := decoder{engine: e, chunks: len(voices), backbone: e.base, past: e.newCache(len(voices), x.positions)}
	if space := voices[0].Space; space.Backbone != nil {
		_, theta := space.Split(thetas[0])
		d.backbone = e.projection(space, nil).project(tensor.Upload(theta))
	}
	downs, offsets := e.uploadHeads(heads, x)
	matrices := e.uploadMatrices(heads, thetas, x.features)
	d.adapters, d.biases = matrices.MatMul(downs), offsets.MatMul(matrices.T())

	if slices.ContainsFunc(voices, func(v voice) bool { return v.Bias != nil }) {
		all := make([]float32, len(voices)*x.positions*subspace.CodeBits)
		for i, v := range voices {
			copy(all[(i*x.positions+len(v.Prompt)-1)*subspace.CodeBits:], v.Bias)
		}
		d.codeBiases = new(tensor.Upload(all, len(voices), x.positions, subspace.CodeBits))
		d.codes = tensor.Upload(subspace.NewCodes(e.model.Vocab).Data, subspace.CodeBits, e.model.Vocab)
	}

	// The first pass reads as much prompt as every voice has.
	var tokens []int32
	for _, v := range voices {
		tokens = append(tokens, v.Prompt[:shortest]...)
	}
	for going := true; going; {
		if err := ctx.Err(); err != nil {
			return err
		}
		answers := d.answer(tokens)
		tokens, going = tokens[:len(voices)], false
		for i := range voices {
			tokens[i] = voices[i].advance(d.past.length, int32(answers[i]), e.model.Tokenizer)
			going = going || !voices[i].done
		}
	}
	return nil
}

// A decoder extends a batch of chunks.
type decoder struct {
	*engine
	chunks   int
	backbone []tensor.Tensor
	past     *cache
	// The bitLogits at position t, with unit hidden state u, are adapter·u + bias[t].
	adapters, biases tensor.Tensor // B×R×C, B×T×R
	// codeBiases are the recitals' (B×T×32), or nil if none has any, and codes is 32×V.
	codeBiases *tensor.Tensor
	codes      tensor.Tensor
}

// answer reads the same number of tokens for each chunk, and returns the best to follow them.
func (d decoder) answer(tokens []int32) []int64 {
	defer tensor.Release(tensor.Mark())
	s := d.forward(d.backbone, d.backbone[tokenTable].Rows(tensor.Upload(tokens)), d.chunks, d.past)
	last := func(t tensor.Tensor) tensor.Tensor { return t.Reshape(d.chunks, -1, d.model.Width).Narrow(1, -1, 1) }
	bitLogits := d.biases.Narrow(1, d.past.length-1, 1).AddProducts(1, last(s.unit), d.adapters.T())
	logits := last(s.hidden).Reshape(d.chunks, -1).MatMul(d.output.T())
	if d.codeBiases != nil {
		logits = logits.AddProduct(d.codeBiases.Narrow(1, d.past.length-1, 1).Reshape(d.chunks, -1), d.codes)
	}
	_, best := logits.AddProduct(bitLogits.Reshape(d.chunks, -1), d.bits.T()).Max()
	return tensor.Download[int64](best)
}
