package webgpu

import (
	"errors"
	"slices"

	"lmcipher/shared/gpt"
)

// A network records the model's passes over S chunks, n tokens of each at a time.
type network struct {
	*projection
	model *gpt.Weights
	n     int
	// train keeps the activations that a backward pass needs.
	train bool

	tokens, positions buffer  // S×n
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
	// For an Attention, rotary says that it also does the work of the two layers before it.
	// Over whole texts it keeps two statistics for each token and head. In decoding it has
	// a cache of keys and values.
	rotary            bool
	statistics, cache buffer
}

// checkFusable reports a graph whose Activation or Rotary layers cannot be done by their
// neighbours' kernels. Those two have none of their own.
func checkFusable(graph []gpt.Layer) error {
	at := func(i int) gpt.Layer { return graph[min(max(i, 0), len(graph)-1)] }
	for i, l := range graph {
		before, after, fusable := at(i-1), at(i+1), true
		switch l.Kind {
		case gpt.Activation:
			fusable = before.Kind == gpt.Linear && before.Out == l.In[len(l.In)-1] && after.Kind == gpt.Linear && after.In[0] == l.Out && !after.InputShared
		case gpt.Rotary: // of the queries, and then of the keys
			fusable = after.Kind == gpt.Rotary || before.Kind == gpt.Rotary && after.Kind == gpt.Attention && slices.Equal(after.In[:2], []int{before.Out, l.Out})
		}
		if !fusable {
			return errors.New("the WebGPU back end has no kernel for this model's " + l.Kind + " layers")
		}
	}
	return nil
}

// newNetwork starts a program for a shape.
func (b *Backend) newNetwork(s shape) *network {
	p := newProgram(b.gpu, b.kernelOptions)
	m := &network{projection: newProjection(p, s, b.weights), model: b.model.Weights, n: s.capacity, train: s.purpose == toEvaluate && s.kind != frozen}
	if s.purpose == toRecite {
		m.n = 1
	}
	m.tokens, m.positions, m.logits = m.alloc(m.rows()), m.alloc(m.rows()), m.alloc(m.rows(), m.pitch())
	writers := make([]layer, len(m.model.Slots)) // the last layer to replace each slot
	for _, described := range m.model.Graph {
		l := writers[described.Out]
		if m.train && described.Replaces() {
			l = layer{}
		}
		l.Layer, l.in = described, nil
		for _, slot := range l.In {
			l.in = append(l.in, writers[slot].out)
		}
		m.allocateLayer(&l)
		writers[l.Out], m.layers, m.final = l, append(m.layers, l), l
	}
	return m
}

func (m *network) rows() int { return m.chunks * m.n }

// pitch is the length of a row of logits, at which any row can start a binding.
func (m *network) pitch() int { return roundUp(m.model.Vocab, alignment) }

// allocateLayer makes those of the next layer's buffers that it does not share.
func (m *network) allocateLayer(l *layer) {
	need := func(b *buffer, cols int) {
		if b.size < m.rows()*cols {
			*b = m.alloc(m.rows(), cols)
		}
	}
	width := m.model.Slots[l.Out]
	need(&l.out, width)
	switch heads, keyValueHeads, headWidth := m.model.HeadShape(); l.Kind {
	case gpt.Norm:
		need(&l.normalised, width)
		need(&l.inverses, width/m.model.Tensors[l.Weight].Cols)
	case gpt.Attention:
		if l.rotary = m.final.Kind == gpt.Rotary; l.rotary && m.angles.size == 0 {
			m.angles = m.constant(m.model.RotaryTable(m.capacity).Data)
		}
		if m.purpose == toRecite {
			l.cache = m.alloc(m.chunks, keyValueHeads, 2, m.capacity, headWidth)
		} else {
			need(&l.statistics, 2*heads)
		}
	}
}

// indices returns the rows that an embedding looks up.
func (m *network) indices(l layer) buffer {
	if l.Kind == gpt.PositionEmbedding {
		return m.positions
	}
	return m.tokens
}

// outputLayer is V×C, and θ never changes it.
func (m *network) outputLayer() tensor {
	return newTensor(m.weights.head, m.model.Vocab, m.model.Width, 0)
}

// forward records the pass over the tokens, up to the logits.
func (m *network) forward() {
	for i, l := range m.layers {
		switch l.Kind {
		case gpt.TokenEmbedding, gpt.PositionEmbedding:
			m.embed(l.out, m.tensor(l.Weight), m.indices(l), m.n, 1, l.Adds)
		case gpt.Norm:
			m.norm(l)
		case gpt.Linear:
			m.linear(l, m.layers[i+1])
		case gpt.Attention:
			m.attend(l)
		}
	}
	width := m.model.Width
	m.matmul(product{c: m.view(m.logits, m.pitch()), a: m.view(m.final.out, width), b: m.outputLayer().t(), m: m.rows(), n: m.model.Vocab, k: width})
}

// view is a buffer with a row of cols for each token.
func (m *network) view(b buffer, cols int) view { return matrices(b, m.n, cols) }

// groups returns the length of the groups that a norm works on, and how many each chunk has.
func (m *network) groups(l layer) (width, perChunk int) {
	width = m.model.Tensors[l.Weight].Cols
	return width, m.n * m.model.Slots[l.Out] / width
}

// bias returns a layer's bias, or if it has none a stand-in that lies in the given buffer.
func (m *network) bias(l layer, standIn buffer) tensor {
	if l.Bias == 0 {
		return newTensor(standIn, 1, 1, 0)
	}
	return m.tensor(l.Bias)
}

func (m *network) norm(l layer) {
	width, perChunk := m.groups(l)
	gain, bias := m.tensor(l.Weight), m.bias(l, m.unread)
	m.eachRow("norm", m.chunks*perChunk, 1, width, params{width, perChunk, gain.outer, bias.outer, m.model.Epsilon, l.Centred, l.Bias != 0},
		whole(l.normalised), whole(l.out), whole(l.inverses), whole(l.in[0]), gain.operand(m.chunks), bias.operand(m.chunks))
}

// transposedIf returns the tensor, or its transpose.
func (t tensor) transposedIf(transposed bool) tensor {
	if transposed {
		t.view, t.change.places, t.change.columns = t.t(), t.change.places.t(), t.change.columns.t()
		t.rows, t.cols = t.cols, t.rows
	}
	return t
}

// times returns the product c = a·w, where a and c have a row for each token.
func (m *network) times(c, a buffer, w tensor) product {
	g := product{c: m.view(c, w.cols), a: m.view(a, w.rows), b: w.view, sparse: w.change, m: m.n, n: w.cols, k: w.rows, outers: m.chunks}
	if m.kind == frozen { // the chunks are then the rows of one large product
		g.m, g.outers = m.rows(), 1
	}
	return g
}

// linear is one launch, with the bias, any residual sum and any activation that follows fused in.
func (m *network) linear(l, next layer) {
	g := m.times(l.out, l.in[0], m.tensor(l.Weight).transposedIf(l.Transposed))
	g.accumulate, g.bias = l.Adds, m.bias(l, buffer{}).view
	g.bias.row = 0 // every token has the same
	if next.Kind == gpt.Activation {
		g.fused = fusedActivation{pass: activate, kind: m.model.ActivationCode(), gated: len(next.in) > 1, keepC: m.train, d: next.out}
		if g.fused.gated {
			g.fused.x = next.in[0]
		}
	}
	m.matmul(g)
}
