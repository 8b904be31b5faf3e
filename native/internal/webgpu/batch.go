package webgpu

import (
	"errors"
	"slices"
	"sync/atomic"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// A purpose is what a program is for.
type purpose int

const (
	toEvaluate  purpose = iota // a stepProgram
	toRecite                   // a reciteProgram
	toGetLogits                // a logitsProgram
)

// A shape is everything that a program's recording depends on. Batches of one shape share a program.
type shape struct {
	purpose purpose
	kind    backboneKind
	// head has its seed zeroed, since keys are uploaded with each batch.
	head  subspace.Head
	dim   int
	hinge float32
	// prompt is the prompt's length, if there is a head.
	prompt int
	// biased is set for recitals that have a Bias.
	biased bool
	// One of these is set if the optimiser runs on the device.
	quantised backend.Quantised
	adam      adamSettings

	// The program has room for this many chunks, each with this many texts of capacity rows.
	chunks, texts, capacity int
}

func shapeOf(purpose purpose, space subspace.Space, prompt int) shape {
	s := shape{purpose: purpose, kind: kindOf(space.Backbone), head: space.Head, dim: space.Dim}
	if s.head.Seed = (subspace.Seed{}); s.head.Dim() > 0 {
		s.prompt = prompt
	}
	return s
}

// maxProgramFloats is the memory that a program of more than one chunk may take: 1 GiB.
const maxProgramFloats = 1 << 28

// maxChunks returns how many chunks of a shape fit in maxProgramFloats, with each buffer
// within one binding. The result is a power of two.
func (b *Backend) maxChunks(s shape) int {
	s.chunks = 1
	if n, ok := b.knownMaxChunks.Load(s); ok {
		return n.(int)
	}
	needs := b.record(s).recording().working
	most := min(maxProgramFloats/floatsOf(needs), b.bindingLimit/slices.MaxFunc(needs, bySize).floats, 1<<12)
	n := subspace.PowerOfTwo(max(most, 1)+1) / 2
	b.knownMaxChunks.Store(s, n)
	return n
}

// A batch is the indices of the items that run together in a program of some shape.
type batch struct {
	shape
	indices []int
}

// batchesOf groups n items whose shapes differ only in their room for texts, and cuts
// each group into batches that fit the device.
func (b *Backend) batchesOf(n int, describe func(item int) shape) ([]batch, error) {
	var groups []batch
	groupOf := map[shape]int{}
	var last shape
	for i, at := 0, 0; i < n; i++ {
		s := describe(i)
		if s.kind == unknown {
			return nil, errors.New("the WebGPU back end does not know this projection")
		}
		texts, capacity := s.texts, s.capacity
		if s.texts, s.capacity = 0, 0; i == 0 || s != last { // comparing is far quicker than hashing
			var known bool
			if at, known = groupOf[s]; !known {
				at, groupOf[s], groups = len(groups), len(groups), append(groups, batch{shape: s})
			}
		}
		g := &groups[at]
		g.indices, g.texts, g.capacity, last = append(g.indices, i), max(g.texts, texts), max(g.capacity, capacity), s
	}
	var batches []batch
	for _, g := range groups {
		// Sizes are rounded up, so that later batches can reuse the program.
		g.texts, g.capacity = subspace.PowerOfTwo(max(g.texts, 1)), roundUp(g.capacity, 16)
		for indices := range slices.Chunk(g.indices, b.maxChunks(g.shape)) {
			g.chunks = subspace.PowerOfTwo(len(indices))
			batches = append(batches, batch{g.shape, indices})
		}
	}
	return batches, nil
}

// inBatches calls run for each batch of n items, until one fails. Two calls run at a
// time, so that the host prepares or unpacks one batch while the other has the device.
func (b *Backend) inBatches(n int, describe func(item int) shape, run func(s shape, indices []int) error) error {
	batches, err := b.batchesOf(n, describe)
	var failure atomic.Pointer[error]
	kernel.Threads(2).Each(len(batches), func(_, i int) {
		if failure.Load() != nil {
			return
		}
		if err := run(batches[i].shape, batches[i].indices); err != nil {
			failure.CompareAndSwap(nil, &err)
		}
	})
	if failure.Load() != nil {
		return *failure.Load()
	}
	return err
}

// pick returns the items that have these indices.
func pick[T any](items []T, indices []int) []T {
	picked := make([]T, len(indices))
	for j, i := range indices {
		picked[j] = items[i]
	}
	return picked
}
