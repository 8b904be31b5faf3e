package webgpu

import (
	"cmp"

	"lmcipher/shaders"
)

// attentionTile is SIDE in shaders/include/attention_tile.wgsl.
const attentionTile = 32

// launchAttention records one of the attention kernels, with that many workgroups along
// its x and z. Its arithmetic is that of so many products of all queries with their keys.
func (m *network) launchAttention(kernel string, l layer, x, z, products int, others ...buffer) {
	heads, keyValueHeads, width := m.model.HeadShape()
	var values params
	for i, slot := range l.In {
		values = append(values, l.Columns[i], m.model.Slots[slot])
	}
	// On average a query meets half of the keys, and so half of a cache is read.
	c := cost{flops: products * m.rows() * m.capacity * heads * width, moved: m.rows() * (heads + 2*keyValueHeads) * width}
	for _, b := range others {
		c.moved += b.size
	}
	c.moved -= l.cache.size / 2
	m.launch(shaders.Kernel{Name: kernel, Size: 64}, [3]int{x, m.chunks, z}, c, append(values, heads, heads/keyValueHeads, width, m.capacity, l.rotary, l.Scale),
		append([]buffer{l.in[0], l.in[1], l.in[2], cmp.Or(m.angles, m.unread)}, others...)...)
}

// attentionTiles returns the workgroups for one head of a whole text, and how many of them
// share the channels of the same tokens. Each of those computes the scores again.
func (m *network) attentionTiles() (tiles, slabs int) {
	_, _, width := m.model.HeadShape()
	slabs = ceilDiv(width, attentionTile)
	return slabs * ceilDiv(m.n, attentionTile), slabs
}

// attend is one launch, with the rotary embedding and the softmax fused in.
func (m *network) attend(l layer) {
	if m.purpose == toRecite {
		m.launchAttention("attend_next", l, 1, m.model.Heads, 2, m.positions, l.out, l.cache)
		return
	}
	tiles, slabs := m.attentionTiles()
	m.launchAttention("attend", l, tiles, m.model.Heads, slabs+1, m.unread, l.out, l.statistics)
}

// attendBackward takes the gradient of a layer's output to those of its queries, keys and values.
func (m *network) attendBackward(l layer, dIn []buffer, dOut buffer) {
	heads, keyValueHeads, _ := m.model.HeadShape()
	tiles, slabs := m.attentionTiles()
	m.launchAttention("attend_backward_queries", l, tiles, heads, 2*slabs+1, dOut, dIn[0], l.statistics, l.out)
	m.launchAttention("attend_backward_keys", l, tiles, keyValueHeads, 2*slabs+2, dOut, dIn[1], dIn[2], l.statistics)
}
