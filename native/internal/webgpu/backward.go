//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import "cmp"

// A trainer records a network's backward pass, in which each chunk has weights
// and gradients of its own.
type trainer struct {
	*network
	grads map[string]buffer
	// dHidden is the gradient of the last norm's output; dUnit, if it has a size, is that of its unit form.
	dHidden, dUnit                      buffer
	dStream, dNarrow, dWide, dAttention buffer
}

func newTrainer(m *network) *trainer {
	t := &trainer{network: m, grads: map[string]buffer{}}
	for name, tensor := range m.tensors {
		t.grads[name] = m.alloc(tensor.size)
	}
	rows := m.rows()
	t.dHidden, t.dStream, t.dNarrow = m.alloc(rows, m.Width), m.alloc(rows, m.Width), m.alloc(rows, m.Width)
	t.dWide, t.dAttention = m.alloc(rows, max(3*m.Width, m.Inner)), m.alloc(rows, m.Heads, m.capacity)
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

// backward takes dHidden and dUnit to grads.
func (t *trainer) backward() {
	c := t.Width
	t.zero(t.dStream)
	t.normBackward("ln_f", t.final, t.dHidden, t.dUnit)
	for i := t.Layers - 1; i >= 0; i-- {
		l := t.layers[i]
		t.linearBackward(blockName(i, "mlp.c_proj"), t.dWide, l.active, t.dStream, t.Inner, c)
		t.activate(t.dWide, l.up, true)
		t.linearBackward(blockName(i, "mlp.c_fc"), t.dNarrow, l.norm2.out, t.dWide, c, t.Inner)
		t.normBackward(blockName(i, "ln_2"), l.norm2, t.dNarrow, buffer{})

		t.linearBackward(blockName(i, "attn.c_proj"), t.dNarrow, l.mixed, t.dStream, c, c)
		t.attendBackward(i)
		t.linearBackward(blockName(i, "attn.c_attn"), t.dNarrow, l.norm1.out, t.dWide, c, 3*c)
		t.normBackward(blockName(i, "ln_1"), l.norm1, t.dNarrow, buffer{})
	}
	t.embedBackward(t.grads["wte.weight"], t.Vocab, t.tokens)
	t.embedBackward(t.grads["wpe.weight"], t.Context, t.positions)
}

func (t *trainer) embedBackward(grad buffer, rows int, indices buffer) {
	t.zero(grad)
	t.eachRowRange(grad, rows, t.Width, t.chunks, func(low, high int, run operand) {
		t.each("embed_backward", t.n*t.Width, t.chunks, params{t.Width, t.n, rows * t.Width, low, high}, run, whole(t.dStream), whole(indices))
	})
}

func (t *trainer) normBackward(name string, y normed, dOut, dUnit buffer) {
	t.sumColumns(columnSum{dst: t.grads[name+".weight"], x: dOut, y: y.unit, rows: t.n, cols: t.Width, chunks: t.chunks})
	t.sumColumns(columnSum{dst: t.grads[name+".bias"], x: dOut, rows: t.n, cols: t.Width, chunks: t.chunks})
	t.eachRow("norm_backward", t.rows(), 1, t.Width, params{t.Width, t.n, dUnit.size > 0},
		whole(t.dStream), whole(dOut), whole(cmp.Or(dUnit, t.placeholder)), whole(y.unit), whole(y.inverses), whole(t.tensors[name+".weight"]))
}

func (t *trainer) linearBackward(name string, dx, x, dy buffer, in, out int) {
	weight, grad := matrices(t.tensors[name+".weight"], in, out), matrices(t.grads[name+".weight"], in, out)
	t.matmul(product{c: t.view(dx, in), a: t.view(dy, out), b: weight.t(), m: t.n, n: in, k: out, outers: t.chunks})
	t.matmul(product{c: grad, a: t.view(x, in).t(), b: t.view(dy, out), m: in, n: out, k: t.n, outers: t.chunks})
	t.sumColumns(columnSum{dst: t.grads[name+".bias"], x: dy, rows: t.n, cols: out, chunks: t.chunks})
}

// attendBackward takes the gradient of a layer's mixed values, in dNarrow, to that of its qkv, in dWide.
func (t *trainer) attendBackward(i int) {
	l, n, width, scale := t.layers[i], t.n, t.Width/t.Heads, t.AttentionScale(i)
	of := func(b buffer, part int) view { return t.heads(b, n, 3, part) }
	weights, d, dMixed := t.squares(l.attention), t.squares(t.dAttention), t.heads(t.dNarrow, n, 1, 0)
	t.perHead(of(t.dWide, 2), weights.t(), dMixed, n, width, n, 1)
	t.perHead(d, dMixed, of(l.qkv, 2).t(), n, n, width, 1)
	t.eachRow("softmax_backward", t.rows()*t.Heads, 1, n, params{n}, byItem(t.dAttention, n, 0), byItem(l.attention, n, 0))
	t.perHead(of(t.dWide, 0), d, of(l.qkv, 1), n, width, n, scale)
	t.perHead(of(t.dWide, 1), d.t(), of(l.qkv, 0), n, width, n, scale)
}
