//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
	"slices"

	"lmcipher/shared/gpt"
)

// A trainer records a network's backward pass, in which each chunk has weights
// and gradients of its own.
type trainer struct {
	*network
	grads map[string]buffer
	// dHidden is the gradient of the last norm's output. dNormalised, if it has a size,
	// is that of its result before the gain and bias.
	dHidden, dNormalised buffer
	dSlots               []buffer
	dAttention           buffer
}

func newTrainer(m *network) *trainer {
	t := &trainer{network: m, grads: map[string]buffer{}}
	for name, tensor := range m.tensors {
		t.grads[name] = m.alloc(tensor.size)
	}
	rows := m.rows()
	for _, width := range m.Slots {
		t.dSlots = append(t.dSlots, m.alloc(rows, width))
	}
	t.dHidden, t.dAttention = t.dSlots[m.final.Out], m.alloc(rows, m.Heads, m.capacity)
	return t
}

// logitsBackward sets dHidden from the gradient that has replaced the logits.
// The vocabulary is summed in slabs side by side: that fills a GPU, and keeps
// unlikely tokens from rounding away.
func (t *trainer) logitsBackward() {
	size := t.rows() * t.Width
	slabs := max(min(t.Vocab/1024, t.bindingLimit/size), 1)
	slab, sums := t.Vocab/slabs, t.alloc(slabs, size)
	g := product{
		c: matrices(sums, t.rows(), t.Width), a: t.view(t.logits, pitch(t.Config)), b: matrices(t.head, slab, t.Width),
		m: t.rows(), n: t.Width, k: slab, outers: slabs,
	}
	g.a.outer = slab
	t.matmul(g)
	if g.k = t.Vocab - slabs*slab; g.k > 0 {
		g.a.at, g.b.at, g.outers, g.accumulate = slabs*slab, slabs*slab*t.Width, 1, true
		t.matmul(g)
	}
	t.sumColumns(columnSum{dst: t.dHidden, x: sums, rows: slabs, cols: size, chunks: 1})
}

// A columnSum sums the rows of each chunk of x, or of x·y if y has a size, into
// dst from at. A zero scale means 1, and a zero stride means cols.
type columnSum struct {
	dst, x, y                      buffer
	rows, cols, chunks, at, stride int
	scale                          float32
	accumulate                     bool
}

func (p *program) sumColumns(s columnSum) {
	y := p.placeholder
	if s.y.size > 0 {
		y = s.y
	}
	p.each("column_sum", s.cols, s.chunks, params{s.rows, s.cols, s.at, cmp.Or(s.stride, s.cols), cmp.Or(s.scale, 1), s.y.size > 0, s.accumulate},
		whole(s.dst), whole(s.x), whole(y))
}

// backward takes dHidden and dNormalised to grads.
func (t *trainer) backward() {
	dNormalised := t.dNormalised
	for _, l := range slices.Backward(t.layers) {
		dIn, dOut := make([]buffer, len(l.In)), t.dSlots[l.Out]
		for i, slot := range l.In {
			dIn[i] = t.dSlots[slot]
		}
		switch l.Kind {
		case gpt.TokenEmbedding, gpt.PositionEmbedding:
			t.embedBackward(l, dOut)
		case gpt.Norm:
			t.normBackward(l, dIn[0], dOut, dNormalised)
			dNormalised = buffer{} // only the last layer has one
		case gpt.Linear:
			t.linearBackward(l, dIn[0], dOut)
		case gpt.Rotary:
			t.rotate(dOut, t.Slots[l.Out], -1)
		case gpt.Attention:
			t.attendBackward(l, dIn, dOut)
		case gpt.Activation:
			dFactor := t.placeholder
			if len(dIn) > 1 {
				dFactor = dIn[1]
			}
			t.each("activate_backward", t.rows()*t.Slots[l.Out], 1, params{t.ActivationCode(), len(l.in) > 1},
				byItem(dIn[0], 1, 0), byItem(dFactor, 1, 0), byItem(dOut, 1, 0), byItem(l.in[0], 1, 0), byItem(l.in[len(l.in)-1], 1, 0))
		}
	}
}

// grad returns the gradient of a layer's weight or bias, by its index.
func (t *trainer) grad(index int) buffer { return t.grads[t.Tensors[index].Name] }

func (t *trainer) embedBackward(l layer, dOut buffer) {
	grad, rows := t.grad(l.Weight), t.Tensors[l.Weight].Rows
	t.zero(grad)
	t.eachRowRange(grad, rows, t.Width, t.chunks, func(low, high int, run operand) {
		t.each("embed_backward", t.n*t.Width, t.chunks, params{t.Width, t.n, rows * t.Width, low, high}, run, whole(dOut), whole(t.indices(l)))
	})
}

func (t *trainer) normBackward(l layer, dx, dOut, dNormalised buffer) {
	width, perChunk := t.groups(l)
	t.sumColumns(columnSum{dst: t.grad(l.Weight), x: dOut, y: l.normalised, rows: perChunk, cols: width, chunks: t.chunks})
	if l.Bias != 0 {
		t.sumColumns(columnSum{dst: t.grad(l.Bias), x: dOut, rows: perChunk, cols: width, chunks: t.chunks})
	}
	t.eachRow("norm_backward", t.chunks*perChunk, 1, width, params{width, perChunk, dNormalised.size > 0, l.Centred, l.InputShared},
		whole(dx), whole(dOut), whole(cmp.Or(dNormalised, t.placeholder)), whole(l.normalised), whole(l.inverses), whole(t.tensor(l.Weight)))
}

func (t *trainer) linearBackward(l layer, dx, dy buffer) {
	in, out := t.Slots[l.In[0]], t.Slots[l.Out]
	weight, grad := t.factor(l, t.tensor(l.Weight)), t.factor(l, t.grad(l.Weight))
	t.matmul(product{c: t.view(dx, in), a: t.view(dy, out), b: weight.t(), m: t.n, n: in, k: out, outers: t.chunks, accumulate: l.InputShared})
	t.matmul(product{c: grad, a: t.view(l.in[0], in).t(), b: t.view(dy, out), m: in, n: out, k: t.n, outers: t.chunks})
	if l.Bias != 0 {
		t.sumColumns(columnSum{dst: t.grad(l.Bias), x: dy, rows: t.n, cols: out, chunks: t.chunks})
	}
}
