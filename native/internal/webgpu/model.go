//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"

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
	*gpt.Weights
	weights
	head buffer // V×C
	// A chunk has room for capacity tokens' keys and values.
	chunks, n, capacity int

	tokens, positions buffer  // S×n; -1 for a row that is not in use
	angles            buffer  // the rotary table, if a layer needs it
	layers            []layer // one for each of Graph
	final             layer
	logits            buffer // S×n×pitch
}

// A layer is a gpt.Layer and its buffers. Unless they are needed later, layers that
// write the same slot share them.
type layer struct {
	gpt.Layer
	in  []buffer
	out buffer // S×n×width, as each of in is
	// A Norm's result before the gain and bias, and what each group was multiplied by.
	normalised, inverses buffer
	// An Attention's weights, S×heads×n×capacity. When decoding, it also has the keys
	// and values of all tokens so far, each S×capacity×width.
	attention, keys, values buffer
}

func (m *network) rows() int { return m.chunks * m.n }

// pitch is the length of a row of logits, at which any row can start a binding.
func pitch(c gpt.Config) int { return (c.Vocab + alignment - 1) &^ (alignment - 1) }

// allocate makes the buffers. To train is to keep every layer's activations.
func (m *network) allocate(train bool) {
	rows := m.rows()
	heads, keyValueHeads, headWidth := m.HeadShape()
	m.tokens, m.positions, m.logits = m.alloc(rows), m.alloc(rows), m.alloc(rows, pitch(m.Config))
	writers := make([]layer, len(m.Slots)) // the last layer to replace each slot
	for _, described := range m.Graph {
		l, width := writers[described.Out], m.Slots[described.Out]
		if train && described.Replaces() {
			l = layer{}
		}
		l.Layer, l.in = described, nil
		for _, slot := range l.In {
			l.in = append(l.in, writers[slot].out)
		}
		need := func(b *buffer, cols int) {
			if b.size < rows*cols {
				*b = m.alloc(rows, cols)
			}
		}
		need(&l.out, width)
		switch l.Kind {
		case gpt.Norm:
			need(&l.normalised, width)
			need(&l.inverses, width/m.Tensors[l.Weight].Cols)
		case gpt.Rotary:
			if m.angles.size == 0 {
				m.angles = m.constant(m.RotaryTable(m.capacity).Data)
			}
		case gpt.Attention:
			need(&l.attention, heads*m.capacity)
			if m.n < m.capacity {
				l.keys, l.values = m.alloc(m.chunks, m.capacity, keyValueHeads*headWidth), m.alloc(m.chunks, m.capacity, keyValueHeads*headWidth)
			}
		}
		writers[l.Out], m.layers, m.final = l, append(m.layers, l), l
	}
}

// tensor returns a layer's weight or bias, by its index.
func (m *network) tensor(index int) buffer { return m.tensors[m.Tensors[index].Name] }

// bias returns a layer's bias, or a buffer of no size.
func (m *network) bias(l layer) buffer {
	if l.Bias == 0 {
		return buffer{}
	}
	return m.tensor(l.Bias)
}

// indices returns the rows that an embedding looks up.
func (m *network) indices(l layer) buffer {
	if l.Kind == gpt.PositionEmbedding {
		return m.positions
	}
	return m.tokens
}

// forward records the pass over the tokens at positions from start on, up to the logits.
func (m *network) forward(start int) {
	for _, l := range m.layers {
		switch l.Kind {
		case gpt.TokenEmbedding, gpt.PositionEmbedding:
			m.embed(l.out, m.tensor(l.Weight), m.Tensors[l.Weight].Rows, m.own, m.indices(l), 1, l.Adds)
		case gpt.Norm:
			m.norm(l)
		case gpt.Linear:
			m.linear(l)
		case gpt.Rotary:
			m.rotate(l.out, m.Slots[l.Out], 1)
		case gpt.Attention:
			m.attend(l, start)
		case gpt.Activation:
			m.each("activate", m.rows()*m.Slots[l.Out], 1, params{m.ActivationCode(), len(l.in) > 1},
				byItem(l.out, 1, 0), byItem(l.in[0], 1, 0), byItem(l.in[len(l.in)-1], 1, 0))
		}
	}
	c := m.Width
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

// groups returns the length of the groups that a norm works on, and how many each chunk has.
func (m *network) groups(l layer) (width, perChunk int) {
	width = m.Tensors[l.Weight].Cols
	return width, m.n * m.Slots[l.Out] / width
}

func (m *network) norm(l layer) {
	width, perChunk := m.groups(l)
	m.eachRow("norm", m.chunks*perChunk, 1, width, params{width, perChunk, stride(m.own, width), m.Epsilon, l.Centred, l.Bias != 0},
		whole(l.normalised), whole(l.out), whole(l.inverses), whole(l.in[0]), whole(m.tensor(l.Weight)), whole(cmp.Or(m.bias(l), m.placeholder)))
}

// factor views a linear layer's weight, or its gradient, with a row for each input.
func (m *network) factor(l layer, b buffer) view {
	v := matrices(b, m.Tensors[l.Weight].Rows, m.Tensors[l.Weight].Cols)
	if l.Transposed {
		return v.t()
	}
	return v
}

// linear is one launch, with the bias and any residual sum fused in.
func (m *network) linear(l layer) {
	in, out := m.Slots[l.In[0]], m.Slots[l.Out]
	g := product{
		c: m.view(l.out, out), a: m.view(l.in[0], in), b: m.factor(l, m.tensor(l.Weight)),
		m: m.n, n: out, k: in, outers: m.chunks, accumulate: l.Adds,
	}
	if l.Bias != 0 {
		g.bias = matrices(m.bias(l), 1, out)
	}
	if !m.own { // the chunks are then the rows of one large product
		g.m, g.outers = m.rows(), 1
	}
	m.matmul(g)
}

// rotate is a Rotary layer on x, or its backward pass if direction is -1.
func (m *network) rotate(x buffer, cols int, direction float32) {
	_, _, headWidth := m.HeadShape()
	m.each("rotary", m.rows()*cols/2, 1, params{cols, headWidth, direction}, whole(x), whole(m.angles), whole(m.positions))
}
