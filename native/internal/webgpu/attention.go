//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

// Several query heads may share one head of keys and values. A launch takes one
// member of each such group, so that every operand's heads are evenly spaced.

// headViews are an Attention layer's matrices, or their gradients, for one member of
// each group. Each has an inner matrix for each group.
type headViews struct{ q, k, v, out, weights view }

// headViews views the buffers of a layer's inputs, output and attention weights.
func (m *network) headViews(l layer, in []buffer, out, weights buffer, member int) headViews {
	heads, keyValueHeads, width := m.HeadShape()
	group := heads / keyValueHeads
	columns := func(b buffer, slot, first, step int) view {
		v := m.view(b, m.Slots[slot])
		v.at, v.inner = first, step*width
		return v
	}
	square := m.n * m.capacity
	return headViews{
		q:       columns(in[0], l.In[0], l.Columns[0]+member*width, group),
		k:       columns(in[1], l.In[1], l.Columns[1], 1),
		v:       columns(in[2], l.In[2], l.Columns[2], 1),
		out:     columns(out, l.Out, member*width, group),
		weights: view{buffer: weights, at: member * square, row: m.capacity, col: 1, inner: group * square, outer: heads * square},
	}
}

// perGroup records a product for each chunk and group of heads.
func (m *network) perGroup(g product) {
	g.outers = m.chunks
	_, g.inners, _ = m.HeadShape()
	m.matmul(g)
}

func (m *network) attend(l layer, start int) {
	heads, keyValueHeads, width := m.HeadShape()
	members := make([]headViews, heads/keyValueHeads)
	for i := range members {
		members[i] = m.headViews(l, l.in, l.out, l.attention, i)
	}
	queries, seen := m.n, start+m.n
	if m.n < m.capacity {
		// Decoding has one token at a time, so a group's members can be the rows of one product.
		h, cols := members[0], keyValueHeads*width
		m.each("cache", cols, m.chunks, params{start * cols, m.capacity * cols, h.k.at, h.k.outer, h.v.at, h.v.outer},
			whole(l.keys), whole(l.values), whole(h.k.buffer), whole(h.v.buffer))
		h.k, h.v = matrices(l.keys, m.capacity, cols), matrices(l.values, m.capacity, cols)
		h.k.inner, h.v.inner, h.q.row, h.out.row = width, width, width, width
		queries, members = len(members), []headViews{h}
	}
	for _, h := range members {
		m.perGroup(product{c: h.weights, a: h.q, b: h.k.t(), m: queries, n: seen, k: width, scale: l.Scale})
	}
	m.eachRow("softmax", m.rows()*heads, 1, m.capacity, params{m.capacity, m.n, start}, byItem(l.attention, m.capacity, 0))
	for _, h := range members {
		m.perGroup(product{c: h.out, a: h.weights, b: h.v, m: queries, n: width, k: seen})
	}
}

// attendBackward takes the gradient of a layer's output to those of its queries, keys and values.
func (t *trainer) attendBackward(l layer, dIn []buffer, dOut buffer) {
	heads, keyValueHeads, width := t.HeadShape()
	n := t.n
	// The first member of a group sets the gradients of its keys and values, and the others add to them.
	eachMember := func(f func(h, d headViews, later bool)) {
		for i := range heads / keyValueHeads {
			f(t.headViews(l, l.in, l.out, l.attention, i), t.headViews(l, dIn, dOut, t.dAttention, i), i > 0)
		}
	}
	eachMember(func(h, d headViews, later bool) {
		t.perGroup(product{c: d.v, a: h.weights.t(), b: d.out, m: n, n: width, k: n, accumulate: later})
		t.perGroup(product{c: d.weights, a: d.out, b: h.v.t(), m: n, n: n, k: width})
	})
	t.eachRow("softmax_backward", t.rows()*heads, 1, n, params{n}, byItem(t.dAttention, n, 0), byItem(l.attention, n, 0))
	eachMember(func(h, d headViews, later bool) {
		t.perGroup(product{c: d.q, a: d.weights, b: h.k, m: n, n: width, k: n, scale: l.Scale})
		t.perGroup(product{c: d.k, a: d.weights.t(), b: h.q, m: n, n: width, k: n, scale: l.Scale, accumulate: later})
	})
}
