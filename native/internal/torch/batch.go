//go:build torch

package torch

import "lmcipher/shared/backend/subspace"

// An extent is the size of one chunk, or of a batch with each chunk padded to the largest.
type extent struct {
	chunks, positions int
	// features is 0 with no head, and dim is 0 with no backbone.
	features, dim int
	// alone is set for Fastfood, whose tables are larger than the model.
	alone bool
}

func extentOf(space subspace.Space, positions int) extent {
	_, sparse := space.Backbone.(subspace.Sparse)
	x := extent{chunks: 1, positions: positions, dim: backboneDim(space), alone: space.Backbone != nil && !sparse}
	if space.Head.Dim() > 0 {
		x.features = space.Head.Features
	}
	return x
}

// with returns the extent of a batch after one more chunk.
func (x extent) with(chunk extent) extent {
	return extent{x.chunks + 1, max(x.positions, chunk.positions), max(x.features, chunk.features), max(x.dim, chunk.dim), x.alone || chunk.alone}
}

// Batch implements backend.Backend.
func (e *engine) Batch(backbone bool) int {
	// The extents are those of the default cipher's full chunks, roughly.
	if backbone {
		const most = 256 // native/backends runs this many of an experiment's trials at once
		return min(max(e.backboneBudget/e.fitFloats(extent{positions: 128, features: 304, dim: 1 << 13}), 1), most)
	}
	return max(e.budget/e.recitalFloats(extent{positions: 64, features: 160}), 1)
}

// ownWeights returns the floats of a chunk's copy of the backbone, if it tunes that.
func (e *engine) ownWeights(x extent) (floats int) {
	if x.dim > 0 {
		for _, s := range e.stacks[tokenTable+1:] {
			floats += s.floats()
		}
	}
	return floats
}

// fitFloats estimates what a chunk takes in logits, activations and its head. If it tunes
// the backbone it keeps every block's activations, and has weights, their gradients
// and the copies of those that the transpose makes.
func (e *engine) fitFloats(x extent) int {
	m := e.model
	activations := 2*m.Inner + 12*m.Width + 2*m.Heads*x.positions
	if x.dim > 0 {
		activations *= m.Layers + 1
	}
	return x.positions*(3*m.Vocab+activations+2*x.features) + x.features*m.Width + 3*e.ownWeights(x)
}

// recitalFloats estimates what a chunk takes in keys and values, logits, its head and its weights.
func (e *engine) recitalFloats(x extent) int {
	m := e.model
	_, keyValueHeads, headWidth := m.HeadShape()
	return x.positions*(2*m.Layers*keyValueHeads*headWidth+x.features) + 2*m.Vocab + x.features*m.Width + e.ownWeights(x)
}

// join returns the rule by which backend.EachBatch fills a batch up to the budget with
// chunks that tune the same parts, given the floats that one takes when it is padded to an extent.
func (e *engine) join(floats func(extent) int) func(batch, chunk extent) (extent, bool) {
	return func(batch, chunk extent) (extent, bool) {
		x, budget := batch.with(chunk), e.budget
		if x.dim > 0 {
			budget = e.backboneBudget
		}
		alike := (batch.features > 0) == (chunk.features > 0) && (batch.dim > 0) == (chunk.dim > 0)
		return x, alike && !x.alone && x.chunks*floats(x) <= budget
	}
}
