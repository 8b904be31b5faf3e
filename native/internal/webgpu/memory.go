package webgpu

import (
	"cmp"
	"fmt"
	"slices"
)

// A binding must start at a multiple of alignment floats: WebGPU's 256 bytes.
const alignment = 64

func ceilDiv(n, by int) int { return (n + by - 1) / by }
func roundUp(n, to int) int { return ceilDiv(n, to) * to }

// A usage is what a device's buffer can be used for, besides being written to.
type usage int

const (
	forKernels usage = iota
	forParams
	forStaging // the host can read it
)

// An allocation is a need for memory on the device, and the memory once it has been given.
type allocation struct {
	use    usage
	floats int
	memory resource
}

// A buffer is size 32-bit values of an allocation, from offset on.
type buffer struct {
	*allocation
	offset, size int
}

func newBuffer(use usage, size int) buffer {
	return buffer{allocation: &allocation{use: use, floats: roundUp(max(size, 1), alignment)}, size: size}
}

// slice returns n values from at, or as many as there are.
func (b buffer) slice(at, n int) buffer {
	return buffer{b.allocation, b.offset + at, min(n, b.size-at)}
}

// from returns the values from at to the end.
func (b buffer) from(at int) buffer { return b.slice(at, b.size) }

// allocate gives an allocation memory of its own.
func (g *gpu) allocate(a *allocation) error {
	if a.floats > g.maxBuffer {
		return fmt.Errorf("the model needs a buffer of %d MiB, and %s allows %d", a.floats>>18, g.name, g.maxBuffer>>18)
	}
	memory, err := g.driver.newBuffer(a.use, a.floats)
	if err == nil {
		a.memory = memory
	}
	return err
}

func floatsOf(allocations []*allocation) (total int) {
	for _, a := range allocations {
		total += a.floats
	}
	return total
}

// A pool is the working memory that a back end's programs share, smallest buffer first.
// They run one at a time and keep nothing between batches. So a small batch, such as a
// retry, runs in the memory of a large one and leaves that one's program as it is.
type pool []*allocation

// lend gives each need the smallest of the pool's buffers that will do, no two the same,
// and returns the needs for which there is none.
func (p pool) lend(needs []*allocation) (unmet []*allocation) {
	free := slices.Clone(p)
	for _, need := range slices.Backward(slices.SortedFunc(slices.Values(needs), bySize)) {
		i := slices.IndexFunc(free, func(a *allocation) bool { return a.use == need.use && a.floats >= need.floats })
		if i < 0 {
			unmet = append(unmet, need)
			continue
		}
		need.memory = free[i].memory
		free = slices.Delete(free, i, i+1)
	}
	return unmet
}

// grow gives each need a new buffer, which joins the pool.
func (p *pool) grow(g *gpu, needs []*allocation) error {
	defer func() { slices.SortStableFunc(*p, bySize) }()
	for _, need := range needs {
		if err := g.allocate(need); err != nil {
			return err
		}
		*p = append(*p, need)
	}
	return nil
}

func (p *pool) release(g *gpu) {
	var buffers []resource
	for _, a := range *p {
		buffers = append(buffers, a.memory)
	}
	g.release(buffers)
	*p = nil
}

func bySize(a, b *allocation) int { return cmp.Compare(a.floats, b.floats) }
