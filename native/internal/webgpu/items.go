package webgpu

import (
	"cmp"

	"lmcipher/shaders"
)

// An operand describes how a kernel's items lie in a buffer. Item i of chunk c starts at
// c·stride + i·step. If step is 0 the buffer is not split by item, and all of it is bound.
type operand struct {
	buffer
	step, stride int
	// moved is the floats that the kernel reads and writes, if that is not what is bound.
	moved int
}

// whole binds all of a buffer.
func whole(b buffer) operand { return operand{buffer: b} }

// byItem is a buffer with step floats for each item, and chunks that lie stride apart.
func byItem(b buffer, step, stride int) operand {
	return operand{buffer: b, step: step, stride: stride}
}

func (o operand) moving(floats int) operand {
	o.moved = floats
	return o
}

// span returns the floats to bind for that many items of each chunk.
func (o operand) span(items, chunks int) int {
	if o.step == 0 {
		return o.size
	}
	return (chunks-1)*o.stride + items*o.step
}

// each records a kernel that gives each item of each chunk a thread.
func (p *program) each(file string, items, chunks int, values params, operands ...operand) {
	p.launchItems(shaders.Kernel{Name: file, Size: workgroupSize}, workgroupSize, items, chunks, values, operands)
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
	p.launchItems(shaders.Kernel{Name: file, Size: size}, 1, items, chunks, values, operands)
}

// launchItems records a kernel over items, in as many launches as the device's limits on
// bindings and workgroups need. Each covers a power of two of items, which keeps bindings aligned.
func (p *program) launchItems(kernel shaders.Kernel, perGroup, items, chunks int, values params, operands []operand) {
	run := (maxGroups + 1) / 2 * perGroup
	for _, o := range operands {
		for o.step > 0 && run > 1 && o.span(min(run, items), chunks) > p.bindingLimit {
			run /= 2
		}
	}
	for first := 0; first < items; first += run {
		count, moved := min(run, items-first), 0
		bindings := make([]buffer, len(operands))
		for i, o := range operands {
			bindings[i] = o.slice(first*o.step, o.span(count, chunks))
			moved += cmp.Or(o.moved, min(o.span(items, chunks), o.size))
		}
		p.launch(kernel, [3]int{ceilDiv(count, perGroup), chunks, 1}, cost{moved: moved / ceilDiv(items, run)}, append(params{first, count}, values...), bindings...)
	}
}

// eachRowRange calls f with ranges [low, high) of a table's rows that each fit a binding,
// and with the part of the table to bind. The table may have copies that lie stride
// apart. If it has several, maxChunks has made sure that they all fit one binding.
func (p *program) eachRowRange(table buffer, rows, cols, copies, stride int, f func(low, high int, part buffer)) {
	step := rows
	if rows*cols > p.bindingLimit {
		step = max(p.bindingLimit/cols&^(alignment-1), alignment)
	}
	for low := 0; low < rows; low += step {
		high := min(low+step, rows)
		f(low, high, table.slice(low*cols, (copies-1)*stride+(high-low)*cols))
	}
}

// zero records clearing all of a buffer.
func (p *program) zero(dst buffer) { p.zeroChunks(dst, dst.size, 1, 0) }

// zeroChunks records clearing n floats of each chunk.
func (p *program) zeroChunks(dst buffer, n, chunks, stride int) {
	p.each("zero", n, chunks, params{stride}, byItem(dst, 1, stride).moving(n*chunks))
}

// sumColumns records setting each chunk's part of dst to scale times the sum of the rows
// of its rows×cols matrix in x.
func (p *program) sumColumns(dst view, x buffer, rows, cols, chunks int, scale float32) {
	p.each("column_sum", cols, chunks, params{rows, cols, dst.at, dst.outer, scale},
		whole(dst.slice(0, dst.at+(chunks-1)*dst.outer+cols)).moving(chunks*cols), whole(x.slice(0, chunks*rows*cols)))
}
