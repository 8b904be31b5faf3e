package gpt

import "lmcipher/shared/kernel"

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

	stream, branch kernel.Mat // N×C: the residual stream, and what is added to it
	layers         []layerState
	final          normed

	logits, dHidden, dStream, dWide, dNarrow, dAttention kernel.Mat
}

type layerState struct {
	norm1, norm2 normed
	qkv          kernel.Mat // N×3C
	attention    kernel.Mat // each sequence's and head's T×T weights, in one row
	attended     kernel.Mat // N×C
	up, active   kernel.Mat // N×Inner, before and after the activation
}

// Output is what the layers before the output layer give for each token, N×C.
type Output struct {
	// Hidden is the final hidden state: the logits are Hidden·Headᵀ.
	Hidden kernel.Mat
	// Normalised is the same before the last norm's gain and bias. Each row has mean 0
	// and variance 1, whatever the model and the text.
	Normalised kernel.Mat
}

// Forward runs all of w but the output layer. No sequence may be empty or longer than the
// context. The result is valid until the next call.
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

// run is the forward pass over p.tokens, which Forward, Step and ForwardTree each give their own attention.
func (p *Pass) run(w *Weights, attend func(layer int, a *layerState)) Output {
	p.weights = w
	kept := 1
	if p.Train {
		kept = w.Layers
	}
	if len(p.layers) != kept {
		p.layers = make([]layerState, kept)
	}

	rows, t := len(p.tokens), p.Threads
	p.stream.Resize(rows, w.Width)
	for i, token := range p.tokens {
		copy(p.stream.Row(i), w.Token.Row(int(token)))
		kernel.Axpy(p.stream.Row(i), w.Position.Row(p.positions[i]), 1)
	}
	for l, b := range w.blocks {
		a := &p.layers[l%kept]
		b.norm1.forward(&a.norm1, p.stream, w.Epsilon)
		b.qkv.forward(t, &a.qkv, a.norm1.out)
		a.attended.Resize(rows, w.Width)
		attend(l, a)
		b.attentionOut.forward(t, &p.branch, a.attended)
		kernel.Axpy(p.stream.Data, p.branch.Data, 1)

		b.norm2.forward(&a.norm2, p.stream, w.Epsilon)
		b.up.forward(t, &a.up, a.norm2.out)
		a.active.Resize(rows, w.Inner)
		eachRow(t, a.active, a.up, activations[w.Activation].forward)
		b.down.forward(t, &p.branch, a.active)
		kernel.Axpy(p.stream.Data, p.branch.Data, 1)
	}
	w.final.forward(&p.final, p.stream, w.Epsilon)
	return Output{Hidden: p.final.out, Normalised: p.final.normalised}
}

// Backward takes the gradient d of the last Forward's output (d.Normalised may be
// empty) to the weights before the output layer. It adds to grad.Token, which may hold a tied
// head's gradient, and sets the rest of grad. It overwrites d.Hidden.
func (p *Pass) Backward(grad *Weights, d Output) {
	if !p.Train {
		panic("gpt: Backward needs a Pass with Train set")
	}
	w, t := p.weights, p.Threads
	p.dStream.Resize(len(p.tokens), w.Width)
	clear(p.dStream.Data)
	w.final.backward(grad.final, p.dStream, &p.final, d.Hidden, d.Normalised)
	for l := w.Layers - 1; l >= 0; l-- {
		b, g, a := w.blocks[l], grad.blocks[l], &p.layers[l]
		b.down.backward(t, g.down, &p.dWide, a.active, p.dStream)
		eachRow(t, p.dWide, a.up, activations[w.Activation].backward)
		b.up.backward(t, g.up, &p.dNarrow, a.norm2.out, p.dWide)
		b.norm2.backward(g.norm2, p.dStream, &a.norm2, p.dNarrow, kernel.Mat{})

		b.attentionOut.backward(t, g.attentionOut, &p.dNarrow, a.attended, p.dStream)
		p.attendBackward(l, a, &p.dWide, p.dNarrow)
		b.qkv.backward(t, g.qkv, &p.dNarrow, a.norm1.out, p.dWide)
		b.norm1.backward(g.norm1, p.dStream, &a.norm1, p.dNarrow, kernel.Mat{})
	}
	clear(grad.Position.Data)
	for i, token := range p.tokens {
		kernel.Axpy(grad.Token.Row(int(token)), p.dStream.Row(i), 1)
		kernel.Axpy(grad.Position.Row(p.positions[i]), p.dStream.Row(i), 1)
	}
}
