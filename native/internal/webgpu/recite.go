package webgpu

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// A reciteProgram decodes recitals of one shape. Each chunk's newest token and its
// position stay on the device, so the same launches serve for every token.
type reciteProgram struct {
	*network
	sequences buffer // S×capacity, as in shaders/next_token.wgsl
	biases    buffer // S×capacity×subspace.CodeBits
	// The launches before tokenStart run once, and those from there to tokenEnd for each token.
	tokenStart, tokenEnd int
	readSequences        readback
}

func (b *Backend) newReciteProgram(s shape) *reciteProgram {
	m := b.newNetwork(s)
	r := &reciteProgram{network: m, sequences: m.alloc(s.chunks, s.capacity), biases: m.unread}
	if s.biased {
		r.biases = m.alloc(s.chunks, s.capacity, subspace.CodeBits)
	}
	m.zero(m.positions)
	m.project()
	offsetParts, hiddenParts := m.unread, m.unread
	var fromHidden product
	if s.head.Dim() > 0 {
		// The offsets' part of the bit logits does not depend on the text, so it is computed once.
		hp := newHeadPass(m)
		hp.computeBitLogits()
		offsetParts, hiddenParts = hp.bitLogits, m.alloc(s.chunks, s.head.Rank)
		fromHidden = product{c: m.view(hiddenParts, s.head.Rank), a: hp.hiddenStates(), b: hp.adapter().t(), m: 1, n: s.head.Rank, k: m.model.Width, outers: s.chunks}
	}

	r.tokenStart = m.mark()
	m.forward()
	if s.head.Dim() > 0 {
		m.matmul(fromHidden)
	}
	atOnePosition := func(b buffer) operand { return whole(b).moving(b.size / s.capacity) }
	m.eachRow("next_token", s.chunks, 1, m.model.Vocab, params{m.model.Vocab, m.pitch(), s.head.Rank, s.capacity, s.biased},
		atOnePosition(r.sequences), whole(m.tokens), whole(m.positions), byItem(m.logits, m.pitch(), 0), atOnePosition(offsetParts), whole(hiddenParts), atOnePosition(r.biases))
	r.tokenEnd = m.mark()
	r.readSequences = m.readback(r.sequences)
	return r
}

// Recite implements backend.Backend.
func (b *Backend) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	texts := make([][]byte, len(recitals))
	describe := func(i int) shape {
		r := &recitals[i]
		s := shapeOf(toRecite, r.Space, len(r.Prompt))
		s.biased, s.capacity = r.Bias != nil, r.Positions()
		return s
	}
	return texts, b.inBatches(len(recitals), describe, func(s shape, indices []int) error {
		some, err := b.reciteBatch(ctx, s, pick(recitals, indices))
		for i, text := range some {
			texts[indices[i]] = text
		}
		return err
	})
}

func (b *Backend) reciteBatch(ctx context.Context, s shape, recitals []backend.Recital) (texts [][]byte, err error) {
	spaces := b.weights.packSpaces(s, len(recitals), func(i int) (subspace.Space, []float32) { return recitals[i].Space, recitals[i].Theta })
	tokens, sequences := make([]int32, s.chunks), slices.Repeat([]int32{-1}, s.chunks*s.capacity)
	var biases []float32
	if s.biased {
		biases = make([]float32, len(recitals)*s.capacity*subspace.CodeBits)
	}
	for i, r := range recitals {
		tokens[i] = r.Prompt[0]
		if copy(sequences[i*s.capacity:], r.Prompt[1:]); s.biased {
			copy(biases[(i*s.capacity+len(r.Prompt)-1)*subspace.CodeBits:], r.Bias)
		}
	}
	err = withProgram(b, s, func(r *reciteProgram) (err error) {
		r.load(spaces)
		write(r.program, r.tokens, tokens)
		write(r.program, r.sequences, sequences)
		write(r.program, r.biases, biases)
		setUp := r.launches[:r.tokenStart]
		texts, err = backend.DecodeAhead(ctx, b.model.Tokenizer.Piece, recitals, func(from, to int) (func(recital, position int) int32, error) {
			read, err := r.submit(slices.Concat(setUp, slices.Repeat(r.launches[r.tokenStart:r.tokenEnd], to-from)), r.readSequences)
			setUp = nil
			return func(recital, position int) int32 { return int32(read[0][recital*s.capacity+position]) }, err
		})
		return err
	})
	return texts, err
}
