package cpu

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// recitalsPerBatch is the most recitals that are decoded together, with each weight read once for all.
const recitalsPerBatch = 32

// A sequence holds the buffers of one recital while it is decoded.
type sequence struct {
	cache gpt.Cache
	// For the recital's token t and the normalised hidden state u, the head's bit
	// logits are adapter·u plus column t of offsetLogits.
	adapter, offsetLogits kernel.Mat // R×C, R×T
}

// Recite implements backend.Backend.
func (b *cpuBackend) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	// A few recitals are still spread over the workers, and long ones go fewer at once.
	// A small model's keys and values should stay in the processor's cache. A large
	// one's cannot, and it gains more from reading its weights for many at once.
	usualLength := 64
	if !b.small {
		usualLength = 256
	}
	limit := usualLength * min(recitalsPerBatch, (len(recitals)+int(b.workerCount)-1)/int(b.workerCount))
	if halves, _ := b.model.Head.Bits16(); halves != nil && !b.small {
		// With 16-bit weights a few sequences decode nearly as fast as many, so the cache
		// is held to about a third of the weights' memory.
		_, keyValueHeads, width := b.model.HeadShape()
		cacheTokens := b.model.Len() / (12 * b.model.Layers * keyValueHeads * width)
		usualLength = min(max(cacheTokens/recitalsPerBatch, 64), usualLength)
		limit = usualLength * recitalsPerBatch
	}
	size := func(i int) int {
		if recitals[i].Space.Backbone != nil {
			return limit
		}
		return max(recitals[i].MaxTokens, usualLength)
	}
	out := make([][]byte, len(recitals))
	err := b.run(ctx, len(recitals), limit, size, func(w *worker, lo, hi int) {
		texts, _ := w.recite(ctx, recitals[lo:hi]) // only ctx can fail it, which run reports
		copy(out[lo:], texts)
	})
	return out, err
}

// recite decodes recitals that have the same backbone weights.
func (w *worker) recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	weights := w.weights(recitals[0].Space, recitals[0].Theta)
	if w.small && recitals[0].Space.Backbone != nil {
		weights = (&gpt.Model{Weights: weights}).Prepared() // a few dozen tokens repay this
	}
	for len(w.sequences) < len(recitals) {
		w.sequences = append(w.sequences, sequence{})
	}
	if w.scratch == nil {
		w.scratch = make([]kernel.Mat, w.threads)
	}
	w.threads.Each(len(recitals), func(thread, i int) { w.sequences[i].start(recitals[i], w.model.Width, &w.scratch[thread]) })

	w.decoder.Threads = w.threads
	var caches []*gpt.Cache
	var inputs []int32
	return backend.Decode(ctx, w.model.Tokenizer.Piece, recitals, func(position int, running []int, tokens []int32) error {
		caches, inputs = caches[:0], inputs[:0]
		for _, i := range running {
			caches, inputs = append(caches, &w.sequences[i].cache), append(inputs, tokens[i])
		}
		state := w.decoder.Step(weights, caches, inputs)
		w.predict(state, position, recitals, running, tokens)
		return nil
	})
}

// predict sets the next token of each running recital that is past its prompt. state has a row for each.
func (w *worker) predict(state gpt.Output, position int, recitals []backend.Recital, running []int, tokens []int32) {
	haveTrees := false
	for row, i := range running {
		r, t := &recitals[i], position+1-len(recitals[i].Prompt)
		if t < 0 {
			continue
		}
		search := tokenSearch{rank: subspace.Rank(w.model.Vocab)}
		bitLogits := w.sequences[i].bitLogits(t, state.Normalised.Row(row))
		search.setBitLogits(bitLogits[:], 1)
		if !haveTrees && r.Bias == nil && w.canBound(r.Space) {
			// A made-up θ can leave every token in the running. A logit takes several times
			// as long alone as in the product, so the search then stops at a share of them.
			onDemand := w.bound().at(state.Hidden.Row(row), w.model.Vocab/8)
			search.onDemand = &onDemand
			if tokens[i] = search.argmax(); !onDemand.gaveUp() {
				continue
			}
		}
		if !haveTrees {
			w.buildTrees(state.Hidden, w.biasesAt(position, recitals, running))
			haveTrees = true
		}
		search.tree = w.trees.Row(row)
		tokens[i] = search.argmax()
	}
}

// biasesAt returns a row with each running recital's bias at a position, or no rows if none has a bias.
func (w *worker) biasesAt(position int, recitals []backend.Recital, running []int) kernel.Mat {
	if !slices.ContainsFunc(running, func(i int) bool { return recitals[i].Bias != nil }) {
		return kernel.Mat{}
	}
	w.biases.Resize(len(running), subspace.CodeBits)
	clear(w.biases.Data)
	for row, i := range running {
		if t := position + 1 - len(recitals[i].Prompt); recitals[i].Bias != nil && t >= 0 {
			copy(w.biases.Row(row), recitals[i].Bias[t*subspace.CodeBits:])
		}
	}
	return w.biases
}

func (s *sequence) start(r backend.Recital, width int, scratch *kernel.Mat) {
	head := r.Space.Head
	s.cache.Reset()
	s.adapter.Resize(head.Rank, width)
	if head.Dim() == 0 {
		return
	}
	theta := head.Matrix(r.Theta)
	head.DownProjection(scratch, width)
	oneThread.MatMul(s.adapter, theta, *scratch)
	head.Offsets(scratch, r.MaxTokens)
	s.offsetLogits.Resize(head.Rank, r.MaxTokens)
	oneThread.MatMul(s.offsetLogits, theta, scratch.T())
}

// bitLogits returns those of the recital's token t, given the normalised hidden state.
func (s *sequence) bitLogits(t int, normalised []float32) (z [maxRank]float32) {
	for j := range s.adapter.Rows {
		z[j] = kernel.Dot(s.adapter.Row(j), normalised) + s.offsetLogits.Row(j)[t]
	}
	return z
}
