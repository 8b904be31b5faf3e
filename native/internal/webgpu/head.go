//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

// A headPass records the head's part of a step.
type headPass struct {
	*network
	space          *projection
	down, features buffer // S×F×C, S×capacity×F
	bitLogits      buffer // S×capacity×R
}

func newHeadPass(m *network, space *projection) *headPass {
	h := space.head
	v := &headPass{network: m, space: space}
	v.down, v.features, v.bitLogits = m.alloc(m.chunks, h.Features, m.Width), m.alloc(m.chunks, m.capacity, h.Features), m.alloc(m.chunks, m.capacity, h.Rank)
	return v
}

// generate records filling down, and features with the offsets. The first token
// to recite is predicted from the prompt's last row.
func (v *headPass) generate() {
	s := v.space
	signs := func(dst buffer, rows, cols, skip, keyAt int, size float32) {
		v.each("signs", rows*cols, v.chunks, params{cols, skip, rows * cols, keyAt, s.keyStride, size}, byItem(dst, 1, rows*cols), whole(s.keys))
	}
	down, offsets := s.head.Magnitudes(v.Width)
	signs(v.down, s.head.Features, v.Width, 0, 0, down)
	signs(v.features, v.capacity, s.head.Features, s.prompt-1, 2, offsets)
}

// matrix views the head's part of θ, or of its gradient, as R×F.
func (v *headPass) matrix(b buffer) view {
	return view{buffer: b, row: v.space.head.Features, col: 1, outer: v.space.dim}
}

func (v *headPass) downView() view { return matrices(v.down, v.space.head.Features, v.Width) }
func (v *headPass) featuresView() view {
	return matrices(v.features, v.capacity, v.space.head.Features)
}
func (v *headPass) byRank(b buffer) view { return matrices(b, v.capacity, v.space.head.Rank) }

// addHiddenStates records adding the hidden states' part to the features.
func (v *headPass) addHiddenStates() {
	v.matmul(product{
		c: v.featuresView(), a: v.view(v.final.unit, v.Width), b: v.downView().t(),
		m: v.n, n: v.space.head.Features, k: v.Width, outers: v.chunks, accumulate: true,
	})
}

// computeBitLogits records the bitLogits of the features.
func (v *headPass) computeBitLogits() {
	h := v.space.head
	v.matmul(product{c: v.byRank(v.bitLogits), a: v.featuresView(), b: v.matrix(v.space.theta).t(), m: v.capacity, n: h.Rank, k: h.Features, outers: v.chunks})
}

// adapter records Θ·down, which takes a unit hidden state to its share of the bitLogits, and returns it (S×R×C).
func (v *headPass) adapter() view {
	h := v.space.head
	adapter := matrices(v.alloc(v.chunks, h.Rank, v.Width), h.Rank, v.Width)
	v.matmul(product{c: adapter, a: v.matrix(v.space.theta), b: v.downView(), m: h.Rank, n: v.Width, k: h.Features, outers: v.chunks})
	return adapter
}
