//go:build torch

package torch

import "lmcipher/shared/backend/subspace"

// These are the floats that one batch may take: 256 MB of the host's memory, or 1 GB of a GPU's.
const cpuBudget, gpuBudget = 64 << 20, 256 << 20

// An extent is the size of one chunk, or of a batch with each chunk padded to the largest.
type extent struct {
	chunks, positions, features int
	// A chunk that tunes the backbone has weights of its own, so it runs alone.
	alone bool
}

func extentOf(space subspace.Space, positions int) extent {
	return extent{1, positions, max(space.Head.Features, 1), space.Backbone != nil}
}

// Batch implements backend.Backend.
func (e *engine) Batch(backbone bool) int {
	if backbone {
		return 1
	}
	// This is a full chunk of the default cipher.
	usual := extent{positions: 64, features: 160}
	return max(e.budget/e.recitalFloats(usual), 1)
}

// fitFloats estimates what a chunk takes in logits, one block's activations, and its head.
func (e *engine) fitFloats(x extent) int {
	m := e.model
	return x.positions*(3*m.Vocab+2*m.Inner+12*m.Width+2*m.Heads*x.positions+2*x.features) + x.features*m.Width
}

// recitalFloats estimates what a chunk takes in keys and values, logits, and its head.
func (e *engine) recitalFloats(x extent) int {
	m := e.model
	_, keyValueHeads, headWidth := m.HeadShape()
	return x.positions*(2*m.Layers*keyValueHeads*headWidth+x.features) + 2*m.Vocab + x.features*m.Width
}

// join returns the rule by which backend.EachBatch fills a batch up to the budget,
// given the floats that one chunk takes when it is padded to an extent.
func (e *engine) join(floats func(extent) int) func(batch, chunk extent) (extent, bool) {
	return func(batch, chunk extent) (extent, bool) {
		x := extent{chunks: batch.chunks + 1, positions: max(batch.positions, chunk.positions), features: max(batch.features, chunk.features)}
		return x, !batch.alone && !chunk.alone && x.chunks*floats(x) <= e.budget
	}
}
