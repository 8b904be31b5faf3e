//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
	"fmt"
	"math"

	"github.com/cogentcore/webgpu/wgpu"
)

const (
	// A binding must start at a multiple of alignment floats: WebGPU's 256 bytes.
	alignment = 64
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

// A program is a recorded list of launches.
type program struct {
	arena
	kernelOptions
	// placeholder is bound where a launch has no use for one of its kernel's buffers.
	placeholder buffer

	launches []launch
	params   []uint32 // each launch's parameters, padded to alignment words
	uniforms buffer
	staging  buffer
	// checksum holds a submission's serial number, and then the sum that checksum.wgsl computes.
	checksum buffer
}

func newProgram(g *gpu, t kernelOptions) *program {
	p := &program{arena: arena{gpu: g}, kernelOptions: t}
	p.placeholder, p.checksum = p.alloc(), p.alloc(2)
	return p
}

type launch struct {
	pipeline pipeline
	bindings []binding
	groups   [3]int
	bound    *wgpu.BindGroup
}

// A binding is length floats of a buffer from at, or as many as the buffer has.
type binding struct {
	buffer
	at, length int
}

// params are a kernel's parameters in order, each an int, a bool or a float32.
type params []any

// launch records one dispatch of a kernel.
func (p *program) launch(name kernelName, groups [3]int, values params, bindings ...binding) {
	if p.err != nil {
		return
	}
	pipeline, err := p.pipeline(name)
	p.fail(err)
	for i, b := range bindings {
		if b.at >= b.size {
			b.at = 0 // the kernel reads nothing past the end
		}
		// An invalid submission would abort the process, so limits are checked here.
		if b.length = min(max(b.length, 4), b.size-b.at); b.length > p.bindingLimit || b.at%alignment != 0 || max(groups[0], groups[1], groups[2]) > maxGroups {
			p.fail(fmt.Errorf("the model or the text is too large for %s (kernel %s)", p.name, name.file))
		}
		bindings[i] = b
	}
	words := make([]uint32, alignment)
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
	p.params = append(p.params, words...)
	p.launches = append(p.launches, launch{pipeline: pipeline, bindings: bindings, groups: groups})
}

// An operand describes how a kernel's items lie in a buffer. Item i of chunk c starts at
// at + c·stride + i·step. If step is 0 the buffer is not split by item: stride floats
// from at are bound, or all of them if stride is 0 too.
type operand struct {
	buffer
	at, step, stride int
}

// whole binds all of a buffer.
func whole(b buffer) operand { return operand{buffer: b} }

// byItem is a buffer with step floats for each item, and chunks that lie stride apart.
func byItem(b buffer, step, stride int) operand {
	return operand{buffer: b, step: step, stride: stride}
}

// span returns the floats to bind for that many items of each chunk.
func (o operand) span(items, chunks int) int {
	if o.step == 0 {
		return min(o.size-o.at, cmp.Or(o.stride, o.size))
	}
	return (chunks-1)*o.stride + items*o.step
}

// part binds the n floats from at, however the items are split.
func part(b buffer, at, n int) operand { return operand{buffer: b, at: at, stride: n} }

// each records a kernel that gives each item of each chunk a thread.
func (p *program) each(file string, items, chunks int, values params, operands ...operand) {
	p.launchItems(kernelName{file, workgroupSize}, workgroupSize, items, chunks, values, operands)
}

// eachRow records a kernel that gives each item a workgroup, whose threads share the
// item's cols elements.
func (p *program) eachRow(file string, items, chunks, cols int, values params, operands ...operand) {
	size := 32                 // threads
	if p.tiled && cols > 512 { // a real GPU, and a row that gives each of 256 threads over two elements
		size = 256
	} else if p.tiled || cols > 1<<18 { // more threads keep each one's loops below llvmpipe's limit (see maxDepth)
		size = 64
	}
	p.launchItems(kernelName{file, size}, 1, items, chunks, values, operands)
}

// launchItems records a kernel over items, in as many launches as the device's limits on
// bindings and workgroups need. Each covers a power of two of items, which keeps bindings aligned.
func (p *program) launchItems(name kernelName, perGroup, items, chunks int, values params, operands []operand) {
	run := (maxGroups + 1) / 2 * perGroup
	for _, o := range operands {
		for o.step > 0 && run > 1 && o.span(min(run, items), chunks) > p.bindingLimit {
			run /= 2
		}
	}
	for first := 0; first < items; first += run {
		count := min(run, items-first)
		bindings := make([]binding, len(operands))
		for i, o := range operands {
			bindings[i] = binding{o.buffer, o.at + first*o.step, o.span(count, chunks)}
		}
		p.launch(name, [3]int{(count + perGroup - 1) / perGroup, chunks, 1}, append(params{first, count}, values...), bindings...)
	}
}

// eachRowRange calls f with ranges [low, high) of a table's rows that each fit a binding,
// and with the operand for the range. If there are several chunks, maxChunks has made
// sure that the whole table fits.
func (p *program) eachRowRange(table buffer, rows, cols, chunks int, f func(low, high int, run operand)) {
	step := rows
	if rows*cols > p.bindingLimit {
		step = max(p.bindingLimit/cols&^(alignment-1), alignment)
	}
	for low := 0; low < rows; low += step {
		high := min(low+step, rows)
		f(low, high, part(table, low*cols, ((chunks-1)*rows+high-low)*cols))
	}
}

// fill sets the first n floats of each chunk of dst to those of x, and the rest of its length to zeros.
func (p *program) fill(dst buffer, length, chunks int, x buffer, n int) {
	p.each("pad", length, chunks, params{n, length}, byItem(dst, 1, length), byItem(x, 1, n))
}

func (p *program) zero(dst buffer) { p.fill(dst, dst.size, 1, p.placeholder, 0) }

// mark returns the index that the next launch will have.
func (p *program) mark() int { return len(p.launches) }

// bind makes the launches recorded so far ready to run. None may be added
// afterwards, until clearLaunches.
func (p *program) bind() {
	if p.uniforms.size < len(p.params) {
		p.uniforms = p.allocFor(wgpu.BufferUsageUniform|wgpu.BufferUsageCopyDst, len(p.params))
	}
	write(&p.arena, p.uniforms, p.params)
	for i := 0; i < len(p.launches) && p.err == nil; i++ {
		l := &p.launches[i]
		entries := []wgpu.BindGroupEntry{{Buffer: p.uniforms.handle, Offset: uint64(4 * alignment * i), Size: 4 * alignment}}
		for j, b := range l.bindings {
			entries = append(entries, wgpu.BindGroupEntry{Binding: uint32(j + 1), Buffer: b.handle, Offset: uint64(4 * b.at), Size: uint64(4 * b.length)})
		}
		var err error
		l.bound, err = p.device.CreateBindGroup(&wgpu.BindGroupDescriptor{Layout: l.pipeline.layout, Entries: entries})
		p.fail(err)
	}
}

// clearLaunches drops the recording, and keeps the buffers.
func (p *program) clearLaunches() {
	for _, l := range p.launches {
		if l.bound != nil {
			l.bound.Release()
		}
	}
	p.launches, p.params = nil, nil
}

func (p *program) release() {
	p.clearLaunches()
	p.free()
}
