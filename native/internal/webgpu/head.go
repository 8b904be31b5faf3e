package webgpu

// A headPass records the computation of a subspace.Head, for each chunk.
type headPass struct {
	*network
	down, features buffer // S×F×C, S×capacity×F
	bitLogits      buffer // S×capacity×R
}

// newHeadPass records filling down with the down projection, and features with the offsets.
// The offsets start at the prompt's last row, which predicts the first token to recite.
func newHeadPass(m *network) *headPass {
	h, width := m.head, m.model.Width
	hp := &headPass{m, m.alloc(m.chunks, h.Features, width), m.alloc(m.chunks, m.capacity, h.Features), m.alloc(m.chunks, m.capacity, h.Rank)}
	signs := func(dst buffer, rows, cols, skip, keyAt int, size float32) {
		m.each("signs", rows*cols, m.chunks, params{cols, skip, rows * cols, keyAt, m.keyStride, size}, byItem(dst, 1, rows*cols), whole(m.keys))
	}
	down, offsets := h.Magnitudes(width)
	signs(hp.down, h.Features, width, 0, 0, down)
	signs(hp.features, m.capacity, h.Features, m.prompt-1, 2, offsets)
	return hp
}

// matrix views the head's part of θ, or of its gradient, as R×F.
func (hp *headPass) matrix(b buffer) view {
	return view{buffer: b, row: hp.head.Features, col: 1, outer: hp.dim}
}

func (hp *headPass) downView() view       { return matrices(hp.down, hp.head.Features, hp.model.Width) }
func (hp *headPass) featuresView() view   { return matrices(hp.features, hp.capacity, hp.head.Features) }
func (hp *headPass) byRank(b buffer) view { return matrices(b, hp.capacity, hp.head.Rank) }

// hiddenStates views the last norm's result before its gain and bias.
func (hp *headPass) hiddenStates() view { return hp.view(hp.final.normalised, hp.model.Width) }

// addHiddenStates records adding the hidden states' part to the features.
func (hp *headPass) addHiddenStates() {
	hp.matmul(product{
		c: hp.featuresView(), a: hp.hiddenStates(), b: hp.downView().t(),
		m: hp.n, n: hp.head.Features, k: hp.model.Width, outers: hp.chunks, accumulate: true,
	})
}

// computeBitLogits records multiplying the features by Θ.
func (hp *headPass) computeBitLogits() {
	h := hp.head
	hp.matmul(product{c: hp.byRank(hp.bitLogits), a: hp.featuresView(), b: hp.matrix(hp.theta).t(), m: hp.capacity, n: h.Rank, k: h.Features, outers: hp.chunks})
}

// adapter records the product Θ·down (S×R×C) and returns it. It takes a normalised
// hidden state to that state's part of the bit logits.
func (hp *headPass) adapter() view {
	h, width := hp.head, hp.model.Width
	adapter := matrices(hp.alloc(hp.chunks, h.Rank, width), h.Rank, width)
	hp.matmul(product{c: adapter, a: hp.matrix(hp.theta), b: hp.downView(), m: h.Rank, n: width, k: h.Features, outers: hp.chunks})
	return adapter
}
