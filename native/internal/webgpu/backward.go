package webgpu

import (
	"cmp"
	"slices"

	"lmcipher/shared/gpt"
)

// A trainer records a network's backward pass, in which each chunk has gradients of its own.
type trainer struct {
	*network
	// dHidden is the gradient of the last norm's output. dNormalised, if it has a size,
	// is that of its result before the gain and bias.
	dHidden, dNormalised buffer
	dSlots               []buffer
}

func newTrainer(m *network) *trainer {
	t := &trainer{network: m}
	for _, width := range m.model.Slots {
		t.dSlots = append(t.dSlots, m.alloc(m.rows(), width))
	}
	t.dHidden = t.dSlots[m.final.Out]
	return t
}

// logitsBackward sets dHidden from the gradient that has replaced the logits.
// The vocabulary is summed in slabs side by side: that fills a GPU, and keeps
// unlikely tokens from rounding away.
func (t *trainer) logitsBackward() {
	vocab, width := t.model.Vocab, t.model.Width
	size := t.rows() * width
	slabs := max(min(vocab/1024, t.bindingLimit/size), 1)
	slab, sums := vocab/slabs, t.alloc(slabs, size)
	g := product{
		c: matrices(sums, t.rows(), width), a: t.view(t.logits, t.pitch()), b: matrices(t.weights.head, slab, width),
		m: t.rows(), n: width, k: slab, outers: slabs,
	}
	g.a.outer = slab
	t.matmul(g)
	if g.k = vocab - slabs*slab; g.k > 0 {
		g.a.at, g.b.at, g.outers, g.accumulate = slabs*slab, slabs*slab*width, 1, true
		t.matmul(g)
	}
	t.sumColumns(view{buffer: t.dHidden}, sums, slabs, size, 1, 1)
}

// backward takes dHidden and dNormalised to the backbone's part of θ's gradient.
func (t *trainer) backward(gradient buffer) {
	if t.kind == sparse {
		largest := 0
		for _, l := range t.layers {
			if l.Kind == gpt.Linear {
				largest = max(largest, t.model.Tensors[l.Weight].Len())
			}
		}
		t.startSparseTranspose(largest)
	}
	dNormalised := t.dNormalised
	for i, l := range slices.Backward(t.layers) {
		switch dOut := t.dSlots[l.Out]; l.Kind {
		case gpt.TokenEmbedding, gpt.PositionEmbedding:
			t.embedBackward(l, dOut)
		case gpt.Norm:
			t.normBackward(l, dOut, dNormalised)
			dNormalised = buffer{} // only the last layer has one
		case gpt.Linear:
			t.linearInputBackward(l, t.layers[i-1], dOut)
			t.linearWeightsBackward(l, dOut)
		case gpt.Attention:
			t.attendBackward(l, t.dIn(l), dOut)
		}
	}
	t.transpose(gradient)
}

// dIn returns the gradients of a layer's inputs.
func (t *trainer) dIn(l layer) (dIn []buffer) {
	for _, slot := range l.In {
		dIn = append(dIn, t.dSlots[slot])
	}
	return dIn
}

func (t *trainer) embedBackward(l layer, dOut buffer) {
	grad := t.tensor(l.Weight)
	if t.kind == sparse {
		t.collect(newTensor(dOut, t.n, grad.cols, t.n*grad.cols), grad.cols, grad.change.places, t.indices(l))
		return
	}
	t.zeroChunks(grad.buffer, grad.rows*grad.cols, t.chunks, grad.outer)
	t.eachRowRange(grad.buffer, grad.rows, grad.cols, t.chunks, grad.outer, func(low, high int, part buffer) {
		t.each("embed_backward", t.n*grad.cols, t.chunks, params{grad.cols, t.n, grad.outer, low, high}, whole(part).moving(dOut.size), whole(dOut), whole(t.indices(l)))
	})
}

func (t *trainer) normBackward(l layer, dOut, dNormalised buffer) {
	width, perChunk := t.groups(l)
	gain, bias := t.tensor(l.Weight), t.bias(l, t.unwritten)
	t.eachRow("norm_backward", t.chunks*perChunk, 1, width, params{width, perChunk, gain.outer, dNormalised.size > 0, l.Centred, l.InputShared},
		whole(t.dIn(l)[0]), whole(dOut), whole(cmp.Or(dNormalised, t.unread)), whole(l.normalised), whole(l.inverses), gain.operand(t.chunks))
	t.each("norm_weights_backward", width, t.chunks, params{perChunk, width, gain.outer, bias.outer, l.Bias != 0},
		gain.operand(t.chunks), bias.operand(t.chunks), whole(dOut), whole(l.normalised))
}

// linearInputBackward is one launch, with the backward pass of any activation before it fused in.
func (t *trainer) linearInputBackward(l, previous layer, dOut buffer) {
	g := t.times(t.dIn(l)[0], dOut, t.tensor(l.Weight).transposedIf(!l.Transposed))
	g.accumulate = l.InputShared
	if previous.Kind == gpt.Activation {
		dIn := t.dIn(previous)
		g.c.buffer = dIn[0]
		g.fused = fusedActivation{pass: activateBackward, kind: t.model.ActivationCode(), gated: len(dIn) > 1, x: previous.in[0]}
		if g.fused.gated {
			g.bias, g.fused.d = t.view(previous.in[1], g.n), dIn[1]
		}
	}
	t.matmul(g)
}

func (t *trainer) linearWeightsBackward(l layer, dOut buffer) {
	in, out := t.model.Slots[l.In[0]], t.model.Slots[l.Out]
	w := t.tensor(l.Weight)
	grad := w
	if t.kind == sparse {
		grad = newTensor(t.matrixGradient, w.rows, w.cols, in*out)
	}
	// The product has the tensor's own rows, so that neighbouring threads store neighbouring floats.
	a, b := t.view(l.in[0], in), t.view(dOut, out)
	if l.Transposed {
		a, b = b, a
	}
	t.matmul(product{c: grad.view, a: a.t(), b: b, m: w.rows, n: w.cols, k: t.n, outers: t.chunks})
	if t.kind == sparse {
		t.collect(grad, w.cols, w.change.places, buffer{})
	}
	if l.Bias != 0 {
		t.sumColumns(t.tensor(l.Bias).view, dOut, t.n, out, t.chunks, 1)
	}
}
