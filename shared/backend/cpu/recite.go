package cpu

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// recitalsPerBatch are decoded together, so that each weight is read once for all of them.
const recitalsPerBatch = 32

// A sequence is one recital under way.
type sequence struct {
	backend.Recital
	cache gpt.Cache
	// The head's bitLogits at position t are adapter·u + bias[t].
	adapter, bias, scratch kernel.Mat
	// It has read its first read tokens, and will read no more than limit.
	read, limit int
	next        int32
	text        []byte
}

// Recite implements backend.Backend.
func (b *Backend) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	// A few recitals are still spread over the workers, and long ones go fewer at once.
	// A small model's keys and values should stay in the processor's cache. A large
	// one's cannot, and it gains more from reading its weights for many at once.
	usualLength := 64
	if len(b.model.Data) >= smallModelWeights {
		usualLength = 256
	}
	limit := usualLength * min(recitalsPerBatch, (len(recitals)+int(b.outer)-1)/int(b.outer))
	size := func(i int) int {
		if recitals[i].Space.Backbone != nil {
			return limit
		}
		return max(recitals[i].MaxTokens, usualLength)
	}
	out := make([][]byte, len(recitals))
	err := b.run(ctx, len(recitals), limit, size, func(w *worker, lo, hi int) {
		w.recite(ctx, out[lo:hi], recitals[lo:hi])
	})
	return out, err
}

// recite decodes recitals that share their backbone.
func (w *worker) recite(ctx context.Context, out [][]byte, recitals []backend.Recital) {
	weights := w.weights(recitals[0].Space, recitals[0].Theta)
	for len(w.sequences) < len(recitals) {
		w.sequences = append(w.sequences, sequence{})
	}
	active := make([]*sequence, len(recitals))
	w.threads.Each(len(recitals), func(_, i int) {
		active[i] = &w.sequences[i]
		active[i].start(recitals[i], w.model.Config)
	})

	w.decoder.Threads = w.threads
	var caches []*gpt.Cache
	var tokens []int32
	for len(active) > 0 && ctx.Err() == nil {
		caches, tokens = caches[:0], tokens[:0]
		for _, v := range active {
			caches, tokens = append(caches, &v.cache), append(tokens, v.next)
		}
		state := w.decoder.Step(weights, caches, tokens)
		w.buildTrees(state.Hidden, w.nextBiases(active))
		going := active[:0]
		for i, v := range active {
			if v.advance(state.Normalised.Row(i), w.trees.Row(i), w.model.Tokenizer) {
				going = append(going, v)
			}
		}
		active = going
	}
	for i := range out {
		out[i] = w.sequences[i].text
	}
}

// nextBiases returns a row for the token that each sequence is about to choose, or no rows if none has a bias.
func (w *worker) nextBiases(sequences []*sequence) kernel.Mat {
	if !slices.ContainsFunc(sequences, func(v *sequence) bool { return v.Bias != nil }) {
		return kernel.Mat{}
	}
	w.biases.Resize(len(sequences), subspace.CodeBits)
	clear(w.biases.Data)
	for i, v := range sequences {
		if token := v.read + 1 - len(v.Prompt); v.Bias != nil && token >= 0 {
			copy(w.biases.Row(i), v.Bias[token*subspace.CodeBits:])
		}
	}
	return w.biases
}

func (v *sequence) start(r backend.Recital, c gpt.Config) {
	v.Recital, v.read, v.next, v.text = r, 0, r.Prompt[0], make([]byte, 0, min(r.Length, r.MaxTokens))
	v.limit = len(r.Prompt) + r.MaxTokens - 1
	v.cache.Reset(c, v.limit)

	head := r.Space.Head
	if head.Dim() == 0 {
		return
	}
	theta := head.Matrix(r.Theta)
	head.DownProjection(&v.scratch, c.Width)
	v.adapter.Resize(head.Rank, c.Width)
	oneThread.MatMul(v.adapter, theta, v.scratch)
	head.Offsets(&v.scratch, r.MaxTokens)
	v.bias.Resize(r.MaxTokens, head.Rank)
	oneThread.MatMul(v.bias, v.scratch, theta.T())
}

// advance takes the model's answer to v.next, and reports whether there is more to decode.
func (v *sequence) advance(normalised, tree []float32, tokenizer *gpt.Tokenizer) bool {
	v.read++
	if v.read < len(v.Prompt) {
		v.next = v.Prompt[v.read]
		return true
	}
	s := treeSearch{tree: tree, rank: subspace.Rank(len(tree) / 2)}
	for j := range v.Space.Head.Rank {
		s.bitLogits[j] = kernel.Dot(v.adapter.Row(j), normalised) + v.bias.Row(v.read - len(v.Prompt))[j]
	}
	v.next = s.argmax()
	piece := tokenizer.Piece(v.next)
	v.text = append(v.text, piece...)
	return len(piece) > 0 && len(v.text) < v.Length && v.read < v.limit
}
