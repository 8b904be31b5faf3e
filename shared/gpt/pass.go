package gpt

import (
	"slices"

	"lmcipher/shared/kernel"
)

// A Pass runs a model over a batch of sequences, and back. Its matrices have a
// row for each token, one sequence after another, and are reused from call to
// call. The zero value runs on one thread.
type Pass struct {
	Threads kernel.Threads
	// Train keeps every layer's activations, which Backward needs.
	Train bool

	weights     *Weights
	tokens      []int32
	positions   []int
	spans       []span
	weightCount int // attention weights in one layer

	// slots has what each slot holds now, and gradients the same for Backward.
	slots, gradients []kernel.Mat
	// buffers has the memory of each slot, when layers do not keep their own.
	buffers []kernel.Mat
	states  []layerState // one for each layer

	// angles is the rotary table of the configuration anglesOf.
	angles   kernel.Mat
	anglesOf Config

	branch, logits, dHidden, dSlab, dAttention kernel.Mat
}

// A layerState is what a layer keeps for the backward pass.
type layerState struct {
	in  [3]kernel.Mat // views of its inputs
	out kernel.Mat
	// A Norm keeps its result before the gain and bias, and for each group what the
	// input was multiplied by.
	normalised, inverses kernel.Mat
	// An Attention keeps each sequence's and head's T×T weights, all in one row.
	attention kernel.Mat
}

// Output is what the layers before the output layer give for each token, N×C.
type Output struct {
	// Hidden is the final hidden state: the logits are Hidden·Headᵀ.
	Hidden kernel.Mat
	// Normalised is the same before the last norm's gain and bias. Each row has a
	// mean square of 1, whatever the model and the text.
	Normalised kernel.Mat
}

// Forward runs all of w but the output layer. No sequence may be empty or longer
// than the context. The result is valid until the next call.
func (p *Pass) Forward(w *Weights, sequences [][]int32) Output {
	p.tokens, p.positions, p.spans, p.weightCount = p.tokens[:0], p.positions[:0], p.spans[:0], 0
	for _, s := range sequences {
		p.spans = append(p.spans, span{len(p.tokens), len(s), p.weightCount})
		p.weightCount += w.Heads * len(s) * len(s)
		p.tokens = append(p.tokens, s...)
		for t := range s {
			p.positions = append(p.positions, t)
		}
	}
	return p.run(w, p.attend)
}

// run walks the graph over p.tokens. Forward, Step and ForwardTree each give it
// their own attention.
func (p *Pass) run(w *Weights, attend func(attention)) Output {
	p.weights = w
	if len(p.states) != len(w.Graph) || len(p.slots) != len(w.Slots) {
		p.states = make([]layerState, len(w.Graph))
		p.slots, p.gradients, p.buffers = make([]kernel.Mat, len(w.Slots)), make([]kernel.Mat, len(w.Slots)), make([]kernel.Mat, len(w.Slots))
	}
	block, last := 0, len(w.Graph)-1
	for i := range w.Graph {
		l, s := &w.Graph[i], &p.states[i]
		for j, slot := range l.In {
			s.in[j] = p.slots[slot]
		}
		if l.Replaces() {
			buffer := &p.buffers[l.Out]
			if p.Train {
				buffer = &s.out
			}
			buffer.Resize(len(p.tokens), w.Slots[l.Out])
			p.slots[l.Out] = *buffer
		}
		switch out := p.slots[l.Out]; l.Kind {
		case TokenEmbedding, PositionEmbedding:
			p.embed(l, out)
		case Norm:
			p.norm(l, s, out, p.Train || i == last || w.tabulates(i+1))
		case Linear:
			if w.tabulates(i) {
				p.lookUp(out, p.states[i-1].inverses.Data)
			} else {
				p.linear(l, out, s.in[0])
			}
		case Rotary:
			p.rotate(out, 1)
		case Attention:
			attend(p.attention(l, s.in, out, block, &s.attention))
			block++
		case Activation:
			p.activate(l, s, out)
		}
	}
	return Output{Hidden: p.slots[w.Graph[last].Out], Normalised: p.states[last].normalised}
}

// Backward takes the gradient d of the last Forward's output (d.Normalised may be
// empty) to the weights before the output layer. It adds to grad.Token, which may
// hold a tied head's gradient, and sets the rest of grad. It overwrites d.Hidden.
func (p *Pass) Backward(grad *Weights, d Output) {
	if !p.Train {
		panic("gpt: Backward needs a Pass with Train set")
	}
	w := p.weights
	for slot, width := range w.Slots {
		p.gradients[slot].Resize(len(p.tokens), width)
	}
	for i, l := range slices.Backward(w.Graph) {
		s, dOut, dNormalised := &p.states[i], p.gradients[l.Out], kernel.Mat{}
		if i == len(w.Graph)-1 {
			dOut, dNormalised = d.Hidden, d.Normalised
		}
		var dIn [3]kernel.Mat
		for j, slot := range l.In {
			dIn[j] = p.gradients[slot]
		}
		switch l.Kind {
		case TokenEmbedding, PositionEmbedding:
			p.embedBackward(&l, grad, dOut)
		case Norm:
			p.normBackward(&l, s, grad, dIn[0], dOut, dNormalised)
		case Linear:
			p.linearBackward(&l, grad, dIn[0], s.in[0], dOut)
		case Rotary:
			p.rotate(dOut, -1)
		case Attention:
			p.attendBackward(p.attention(&l, s.in, kernel.Mat{}, 0, &s.attention), p.attention(&l, dIn, dOut, 0, &p.dAttention))
		case Activation:
			p.activateBackward(&l, s, dIn, dOut)
		}
	}
}
