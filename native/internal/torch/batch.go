//go:build torch

package torch

import (
	"iter"

	"lmcipher/shared/backend/subspace"
)

// A batch may take about 256 MB of the host's memory, or 1 GB of a GPU's.
const cpuBudget, gpuBudget = 64 << 20, 256 << 20

// An extent is a chunk's size, or the size to which a batch pads its chunks.
type extent struct {
	positions, features int
	// A chunk that tunes the backbone has weights of its own, so it runs alone.
	alone bool
}

func extentOf(space subspace.Space, positions int) extent {
	return extent{positions, max(space.Head.Features, 1), space.Backbone != nil}
}

// Batch implements backend.Backend.
func (e *engine) Batch(backbone bool) int {
	if backbone {
		return 1
	}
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
	return x.positions*(2*m.Layers*m.Width+x.features) + 2*m.Vocab + x.features*m.Width
}

// A batch is the chunks [lo, hi) of a call.
type batch struct {
	lo, hi int
	extent
}

// batches cuts chunks into runs that fit the budget, with one chunk at least.
func (e *engine) batches(chunks []extent, floats func(extent) int) iter.Seq[batch] {
	return func(yield func(batch) bool) {
		for lo := 0; lo < len(chunks); {
			b := batch{lo, lo + 1, chunks[lo]}
			for ; b.hi < len(chunks) && !b.alone && !chunks[b.hi].alone; b.hi++ {
				next := chunks[b.hi]
				wider := extent{positions: max(b.positions, next.positions), features: max(b.features, next.features)}
				if (b.hi+1-lo)*floats(wider) > e.budget {
					break
				}
				b.extent = wider
			}
			if !yield(b) {
				return
			}
			lo = b.hi
		}
	}
}
