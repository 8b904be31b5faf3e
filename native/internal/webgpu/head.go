//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

// A headPass records the computation of a subspace.Head, for each chunk.
type headPass struct {
	*network
	space          *projection
	down, features buffer // S×F×C, S×capacity×F
	bitLogits      buffer // S×capacity×R
}

func newHeadPass(m *network, space *projection) *headPass {
	h := space.head
	hp := &headPass{network: m, space: space}
	hp.down, hp.features, hp.bitLogits = m.alloc(m.chunks, h.Features, m.Width), m.alloc(m.chunks, m.capacity, h.Features), m.alloc(m.chunks, m.capacity, h.Rank)
	return hp
}

// generate records filling down with the down projection, and features with the offsets.
// The offsets start at the prompt's last row, which predicts the first token to recite.
func (hp *headPass) generate() {
	s := hp.space
	signs := func(dst buffer, rows, cols, skip, keyAt int, size float32) {
		hp.each("signs", rows*cols, hp.chunks, params{cols, skip, rows * cols, keyAt, s.keyStride, size}, byItem(dst, 1, rows*cols), whole(s.keys))
	}
	down, offsets := s.head.Magnitudes(hp.Width)
	signs(hp.down, s.head.Features, hp.Width, 0, 0, down)
	signs(hp.features, hp.capacity, s.head.Features, s.prompt-1, 2, offsets)
}

// matrix views the head's part of θ, or of its gradient, as R×F.
func (hp *headPass) matrix(b buffer) view {
	return view{buffer: b, row: hp.space.head.Features, col: 1, outer: hp.space.dim}
}

func (hp *headPass) downView() view { return matrices(hp.down, hp.space.head.Features, hp.Width) }
func (hp *headPass) featuresView() view {
	return matrices(hp.features, hp.capacity, hp.space.head.Features)
}
func (hp *headPass) byRank(b buffer) view { return matrices(b, hp.capacity, hp.space.head.Rank) }

// addHiddenStates records adding the hidden states' part to the features.
func (hp *headPass) addHiddenStates() {
	hp.matmul(product{
		c: hp.featuresView(), a: hp.view(hp.final.normalised, hp.Width), b: hp.downView().t(),
		m: hp.n, n: hp.space.head.Features, k: hp.Width, outers: hp.chunks, accumulate: true,
	})
}

// computeBitLogits records multiplying the features by Θ.
func (hp *headPass) computeBitLogits() {
	h := hp.space.head
	hp.matmul(product{c: hp.byRank(hp.bitLogits), a: hp.featuresView(), b: hp.matrix(hp.space.theta).t(), m: hp.capacity, n: h.Rank, k: h.Features, outers: hp.chunks})
}

// adapter records the product Θ·down (S×R×C) and returns it. It takes a normalised
// hidden state to that state's part of the bit logits.
func (hp *headPass) adapter() view {
	h := hp.space.head
	adapter := matrices(hp.alloc(hp.chunks, h.Rank, hp.Width), h.Rank, hp.Width)
	hp.matmul(product{c: adapter, a: hp.matrix(hp.space.theta), b: hp.downView(), m: h.Rank, n: hp.Width, k: h.Features, outers: hp.chunks})
	return adapter
}
