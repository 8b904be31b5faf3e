//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"fmt"

	"lmcipher/shared/gpt"
)

// weights are a model's tensors on the device, by name.
type weights struct {
	tensors map[string]buffer
	// own says that each chunk has a copy of its own.
	own bool
}

// A network records the model's passes over S chunks, n tokens of each at a time.
type network struct {
	*program
	gpt.Config
	weights
	head buffer // V×C
	// A chunk has room for capacity tokens' keys and values.
	chunks, n, capacity int

	tokens, positions buffer // S×n; -1 for a row that is not in use
	stream            buffer // S×n×C
	layers            []layer
	final             normed
	logits            buffer // S×n×pitch
}

// A layer is what a block computes. Blocks share whichever buffers are not needed later.
type layer struct {
	norm1, norm2 normed
	qkv          buffer // S×capacity×3C
	attention    buffer // S×heads×n×capacity
	mixed        buffer // S×n×C
	up, active   buffer // S×n×Inner
}

type normed struct{ unit, out, inverses buffer }

func (m *network) rows() int { return m.chunks * m.n }

// pitch is the length of a row of logits, at which any row can start a binding.
func pitch(c gpt.Config) int { return (c.Vocab + alignment - 1) &^ (alignment - 1) }

// allocate makes the buffers. To train is to keep every layer's activations.
func (m *network) allocate(train bool) {
	rows := m.rows()
	newNormed := func() normed { return normed{m.alloc(rows, m.Width), m.alloc(rows, m.Width), m.alloc(rows)} }
	m.tokens, m.positions, m.stream = m.alloc(rows), m.alloc(rows), m.alloc(rows, m.Width)
	m.final, m.logits = newNormed(), m.alloc(rows, pitch(m.Config))
	l := layer{norm1: m.final, norm2: m.final}
	for i := range m.Layers {
		if train {
			l.norm1, l.norm2 = newNormed(), newNormed()
		}
		if train || i == 0 || m.n < m.capacity {
			l.qkv = m.alloc(m.chunks, m.capacity, 3*m.Width)
		}
		if train || i == 0 {
			l.attention, l.mixed = m.alloc(rows, m.Heads, m.capacity), m.alloc(rows, m.Width)
			l.up, l.active = m.alloc(rows, m.Inner), m.alloc(rows, m.Inner)
		}
		m.layers = append(m.layers, l)
	}
}

func blockName(l int, name string) string { return fmt.Sprintf("h.%d.%s", l, name) }

// forward records the pass over the tokens at positions from start on, up to the logits.
func (m *network) forward(start int) {
	c := m.Width
	m.embed(m.stream, m.tensors["wte.weight"], m.Vocab, m.own, m.tokens, 1, false)
	m.embed(m.stream, m.tensors["wpe.weight"], m.Context, m.own, m.positions, 1, true)
	for i, l := range m.layers {
		m.norm(blockName(i, "ln_1"), l.norm1)
		fresh := matrices(l.qkv, m.capacity, 3*c)
		fresh.at = start * 3 * c
		m.linear(blockName(i, "attn.c_attn"), fresh, l.norm1.out, c, 3*c, false)
		m.attend(i, start)
		m.linear(blockName(i, "attn.c_proj"), m.view(m.stream, c), l.mixed, c, c, true)

		m.norm(blockName(i, "ln_2"), l.norm2)
		m.linear(blockName(i, "mlp.c_fc"), m.view(l.up, m.Inner), l.norm2.out, c, m.Inner, false)
		m.activate(l.active, l.up, false)
		m.linear(blockName(i, "mlp.c_proj"), m.view(m.stream, c), l.active, m.Inner, c, true)
	}
	m.norm("ln_f", m.final)
	m.matmul(product{
		c: m.view(m.logits, pitch(m.Config)), a: m.view(m.final.out, c), b: matrices(m.head, m.Vocab, c).t(), m: m.rows(), n: m.Vocab, k: c,
	})
}

// view is a buffer with a row of cols for each token.
func (m *network) view(b buffer, cols int) view { return matrices(b, m.n, cols) }

// stride returns how far apart the chunks of a tensor of n weights lie.
func stride(own bool, n int) int {
	if own {
		return n
	}
	return 0
}

// embed sets dst to scale times the indexed rows of a table, or adds that.
func (m *network) embed(dst, table buffer, rows int, own bool, indices buffer, scale float32, accumulate bool) {
	m.eachRowRange(table, rows, m.Width, max(stride(own, m.chunks), 1), func(low, high int, run operand) {
		m.each("embed", m.n*m.Width, m.chunks, params{m.Width, m.n, stride(own, rows*m.Width), low, high, scale, accumulate},
			whole(dst), run, whole(indices))
	})
}

// norm normalises the stream.
func (m *network) norm(name string, y normed) {
	m.eachRow("norm", m.rows(), 1, m.Width, params{m.Width, m.n, stride(m.own, m.Width), m.Epsilon},
		whole(y.unit), whole(y.out), whole(y.inverses), whole(m.stream), whole(m.tensors[name+".weight"]), whole(m.tensors[name+".bias"]))
}

// linear computes x·weight + bias; with accumulate, that is fused with the residual sum.
func (m *network) linear(name string, y view, x buffer, in, out int, accumulate bool) {
	g := product{
		c: y, a: m.view(x, in), b: matrices(m.tensors[name+".weight"], in, out), bias: matrices(m.tensors[name+".bias"], 1, out),
		m: m.n, n: out, k: in, outers: m.chunks, accumulate: accumulate,
	}
	if !m.own { // the chunks are then the rows of one large product
		if g.m, g.outers = m.rows(), 1; m.n == 1 {
			g.c.row = g.c.outer
		}
	}
	m.matmul(g)
}

func (m *network) activate(dst, x buffer, backward bool) {
	m.each("activate", m.rows()*m.Inner, 1, params{m.ActivationCode(), backward}, byItem(dst, 1, 0), byItem(x, 1, 0))
}

// heads views a buffer of S×rows×(parts·C) as each head's columns of one part.
func (m *network) heads(b buffer, rows, parts, part int) view {
	v := matrices(b, rows, parts*m.Width)
	v.at, v.inner = part*m.Width, m.Width/m.Heads
	return v
}

// squares views attention weights as a matrix for each chunk and head.
func (m *network) squares(b buffer) view {
	v := matrices(b, m.n, m.capacity)
	v.inner, v.outer = v.outer, v.outer*m.Heads
	return v
}

// perHead records a product for each chunk and head.
func (m *network) perHead(c, a, b view, rows, cols, depth int, scale float32) {
	m.matmul(product{c: c, a: a, b: b, m: rows, n: cols, k: depth, outers: m.chunks, inners: m.Heads, scale: scale})
}

func (m *network) attend(i, start int) {
	l, width, seen := m.layers[i], m.Width/m.Heads, start+m.n
	q, k, v := m.heads(l.qkv, m.capacity, 3, 0), m.heads(l.qkv, m.capacity, 3, 1), m.heads(l.qkv, m.capacity, 3, 2)
	q.at += start * q.row
	m.perHead(m.squares(l.attention), q, k.t(), m.n, seen, width, m.AttentionScale(i))
	m.eachRow("softmax", m.rows()*m.Heads, 1, m.capacity, params{m.capacity, m.n, start}, byItem(l.attention, m.capacity, 0))
	m.perHead(m.heads(l.mixed, m.n, 1, 0), m.squares(l.attention), v, m.n, width, seen, 1)
}
