package webgpu

import (
	"cmp"
	"fmt"
	"math"

	"lmcipher/shaders"
)

const (
	// maxGroups is the most workgroups along one axis of a dispatch.
	maxGroups = 65535
	// workgroupSize is the threads in a workgroup of a kernel that gives each item a thread.
	workgroupSize = 256
)

// kernelOptions choose the kernels, and how their work is split, to suit a device.
type kernelOptions struct {
	// bindingLimit is the most floats in a binding, a power of two.
	bindingLimit int
	// tiled selects the kernels for real GPUs, where workgroup memory and barriers are fast.
	tiled bool
}

// A program is a recorded list of launches. It keeps its first error in err, so that
// a long recording need check only once, at the end.
type program struct {
	*gpu
	kernelOptions
	launches []launch
	err      error

	// working lists the buffers that it borrows from a pool, and owned is what it frees itself.
	working   []*allocation
	constants map[*allocation][]float32
	owned     []resource
	// These are bound where a launch has no use for a buffer that its kernel can read, or
	// write. One buffer cannot be bound both ways at once.
	unread, unwritten buffer

	// These are for submit. The launch at countAt counts a submission in the checksum.
	checksum, staging buffer
	countAt           int
}

func newProgram(g *gpu, options kernelOptions) *program {
	p := &program{gpu: g, kernelOptions: options, constants: map[*allocation][]float32{}}
	p.unread, p.unwritten = p.alloc(alignment), p.alloc(alignment)
	p.checksum, p.staging = p.alloc(2), newBuffer(forStaging, 0)
	p.working = append(p.working, p.staging.allocation)
	return p
}

func (p *program) fail(err error) { p.err = cmp.Or(p.err, err) }

func (p *program) failAsTooLarge(kernel string) {
	p.fail(fmt.Errorf("the model or the text is too large for %s (kernel %s)", p.name, kernel))
}

// alloc returns a buffer whose size is the product of the dimensions. At the start
// of a batch it holds whatever another program left there.
func (p *program) alloc(dimensions ...int) buffer {
	size := 1
	for _, d := range dimensions {
		size *= d
	}
	b := newBuffer(forKernels, size)
	p.working = append(p.working, b.allocation)
	return b
}

// constant returns a buffer that always holds values.
func (p *program) constant(values []float32) buffer {
	b := newBuffer(forKernels, len(values))
	p.constants[b.allocation] = values
	return b
}

// A launch is one dispatch of a kernel.
type launch struct {
	kernel   shaders.Kernel
	groups   [3]int
	params   []uint32
	bindings []buffer
	cost
	// skipsWork is set if the kernel may pass over most of its items, and so cost far less.
	skipsWork bool
	bound     resource
}

// A cost is the least that a launch does. Its floats moved count each input
// as read once from the device's memory, and each output as written once.
type cost struct{ flops, moved int }

// params are a kernel's parameters in order, each an int, a bool or a float32.
type params []any

// launch records one dispatch of a kernel.
func (p *program) launch(kernel shaders.Kernel, groups [3]int, c cost, values params, bindings ...buffer) {
	for i, b := range bindings {
		// An invalid submission would abort the process, so limits are checked here.
		if b.size > p.bindingLimit || b.offset%alignment != 0 || max(groups[0], groups[1], groups[2]) > maxGroups {
			p.failAsTooLarge(kernel.Name)
		}
		bindings[i].size = max(b.size, 4) // a binding holds at least one vector
	}
	words := make([]uint32, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case float32:
			words[i] = math.Float32bits(v)
		case bool:
			if v {
				words[i] = 1
			}
		default:
			words[i] = uint32(v.(int))
		}
	}
	p.launches = append(p.launches, launch{kernel: kernel, groups: groups, params: words, bindings: bindings, cost: c})
}

// mark returns the index that the next launch will have.
func (p *program) mark() int { return len(p.launches) }

// bind makes the launches ready to run, once the working buffers have their memory.
func (p *program) bind() {
	own := func(a *allocation, contents []byte) {
		if p.err == nil {
			p.fail(p.allocate(a))
		}
		if p.err == nil {
			p.owned = append(p.owned, a.memory)
			write(p, buffer{allocation: a}, contents)
		}
	}
	for a, values := range p.constants {
		own(a, cast[byte](values))
	}
	words := make([]uint32, alignment*len(p.launches))
	for i, l := range p.launches {
		copy(words[alignment*i:], l.params)
	}
	uniforms := newBuffer(forParams, len(words))
	own(uniforms.allocation, cast[byte](words))
	for i := 0; i < len(p.launches) && p.err == nil; i++ {
		l := &p.launches[i]
		bound, err := p.driver.bind(l.kernel, append([]buffer{uniforms.slice(alignment*i, alignment)}, l.bindings...))
		if p.fail(err); err == nil {
			l.bound, p.owned = bound, append(p.owned, bound)
		}
	}
}

// write queues an upload to the start of a buffer, for the program's next submission.
func write[T any](p *program, b buffer, values []T) {
	if p.err == nil && len(values) > 0 {
		p.fail(p.driver.write(b, cast[byte](values)))
	}
}
