//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"errors"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
)

// A shape is everything that a program's recording depends on. Batches of one shape share a program.
type shape struct {
	kind backboneKind
	// head has its seed zeroed, since keys are uploaded with each batch.
	head  subspace.Head
	dim   int
	hinge float32
	// prompt is the prompt's length, where the launches depend on it.
	prompt int
	// biased is set for recitals that have a Bias.
	biased bool
	// optimiser is set if it runs on the device.
	optimiser backend.Quantised

	// The program has room for this many chunks, each of capacity rows.
	chunks, capacity int
}

func shapeOf(space subspace.Space, prompt int) shape {
	space.Head.Seed = subspace.Seed{}
	return shape{kind: kindOf(space.Backbone), head: space.Head, dim: space.Dim, prompt: prompt}
}

func (j job) shape() (s shape, rows int) {
	s = shapeOf(j.space, 0)
	if s.head.Dim() > 0 {
		s.hinge, s.prompt = j.hinge, len(j.text.Prompt)
	}
	return s, j.text.Positions()
}

// maxProgramFloats is the memory that a program of more than one chunk may take: 1 GiB.
const maxProgramFloats = 1 << 28

// maxChunks returns how many chunks of a shape fit in maxProgramFloats, with each buffer
// within one binding. The result is a power of two.
func (b *Backend) maxChunks(s shape) int {
	c, t := b.model.Config, s.capacity
	_, keyValueHeads, headWidth := c.HeadShape()
	slots := 0 // the floats of one token in one block
	for _, width := range b.model.Slots {
		slots += width
	}
	// These are the floats that one chunk takes in each of the largest buffers.
	sizes := []int{t * slices.Max(b.model.Slots), t * t * c.Heads, t * pitch(c), s.head.Features * c.Width, t * s.head.Features, 2 * subspace.PowerOfTwo(s.dim)}
	total := t*(c.Layers*2*keyValueHeads*headWidth+slots) + 2*s.dim
	for _, size := range sizes {
		total += size
	}
	if s.kind != frozen {
		for _, tensor := range b.model.Backbone() {
			if sizes = append(sizes, subspace.PowerOfTwo(tensor.Len())); sizes[len(sizes)-1] > maxTransformLength {
				return 1
			}
		}
		total += 3*b.model.Len() + c.Layers*t*(slots+2*c.Width+t*c.Heads) + 2*maxParts*s.dim
	}
	most := max(min(maxProgramFloats/total, b.bindingLimit/slices.Max(sizes), 1<<12), 1)
	return subspace.PowerOfTwo(most+1) / 2
}

// inBatches groups items whose shapes differ only in their number of rows, cuts each
// group into batches that fit the device, and returns run's answers in the items' order.
func inBatches[Item, Answer any](b *Backend, items []Item, describe func(Item) (s shape, rows int), run func(shape, []Item) ([]Answer, error)) ([]Answer, error) {
	var shapes []shape
	members, rows := map[shape][]int{}, map[shape]int{}
	for i, item := range items {
		s, n := describe(item)
		if s.kind == unknown {
			return nil, errors.New("the WebGPU back end does not know this projection")
		}
		if members[s] == nil {
			shapes = append(shapes, s)
		}
		members[s], rows[s] = append(members[s], i), max(rows[s], n)
	}
	answers := make([]Answer, len(items))
	for _, s := range shapes {
		group := members[s]
		// Sizes are rounded up, so that later batches can reuse the program.
		s.capacity = (rows[s] + 15) &^ 15
		limit := b.maxChunks(s)
		join := func(count, one int) (int, bool) { return count + one, count < limit }
		if err := backend.EachBatch(slices.Repeat([]int{1}, len(group)), join, func(lo, hi, count int) error {
			s.chunks = subspace.PowerOfTwo(count)
			batch := make([]Item, count)
			for j, i := range group[lo:hi] {
				batch[j] = items[i]
			}
			return b.do(func() error {
				some, err := run(s, batch)
				for j, answer := range some {
					answers[group[lo+j]] = answer
				}
				return err
			})
		}); err != nil {
			return nil, err
		}
	}
	return answers, nil
}
