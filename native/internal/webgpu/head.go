//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

// A voter records the head's part of a step.
type voter struct {
	*network
	space            *projection
	reader, features buffer // S×F×C, S×capacity×F
	votes            buffer // S×capacity×R
}

func newVoter(m *network, space *projection) *voter {
	h := space.head
	v := &voter{network: m, space: space}
	v.reader, v.features, v.votes = m.alloc(m.lanes, h.Features, m.Width), m.alloc(m.lanes, m.capacity, h.Features), m.alloc(m.lanes, m.capacity, h.Rank)
	return v
}

// draw records filling reader, and features with the offsets. The first token
// to recite is predicted from the prompt's last row.
func (v *voter) draw() {
	s := v.space
	signs := func(dst buffer, rows, cols, skip, keyAt int, size float32) {
		v.each("signs", rows*cols, v.lanes, params{cols, skip, rows * cols, keyAt, s.keyLane, size}, byItem(dst, 1, rows*cols), whole(s.keys))
	}
	reader, offsets := s.head.Sizes(v.Width)
	signs(v.reader, s.head.Features, v.Width, 0, 0, reader)
	signs(v.features, v.capacity, s.head.Features, s.prompt-1, 2, offsets)
}

// matrix views the head's part of θ, or of its gradient, as R×F.
func (v *voter) matrix(b buffer) view {
	return view{buffer: b, row: v.space.head.Features, col: 1, outer: v.space.dim}
}

func (v *voter) readerView() view     { return matrices(v.reader, v.space.head.Features, v.Width) }
func (v *voter) featuresView() view   { return matrices(v.features, v.capacity, v.space.head.Features) }
func (v *voter) byRank(b buffer) view { return matrices(b, v.capacity, v.space.head.Rank) }

// observe records adding the hidden states' part to the features.
func (v *voter) observe() {
	v.matmul(product{
		c: v.featuresView(), a: v.view(v.final.unit, v.Width), b: v.readerView().t(),
		m: v.n, n: v.space.head.Features, k: v.Width, outers: v.lanes, accumulate: true,
	})
}

// vote records the votes of the features.
func (v *voter) vote() {
	h := v.space.head
	v.matmul(product{c: v.byRank(v.votes), a: v.featuresView(), b: v.matrix(v.space.theta).t(), m: v.capacity, n: h.Rank, k: h.Features, outers: v.lanes})
}

// adapter records Θ·reader, which takes a unit hidden state to its share of the votes, and returns it (S×R×C).
func (v *voter) adapter() view {
	h := v.space.head
	adapter := matrices(v.alloc(v.lanes, h.Rank, v.Width), h.Rank, v.Width)
	v.matmul(product{c: adapter, a: v.matrix(v.space.theta), b: v.readerView(), m: h.Rank, n: v.Width, k: h.Features, outers: v.lanes})
	return adapter
}
