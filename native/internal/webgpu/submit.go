//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"cmp"
	"errors"
	"math"
	"slices"

	"github.com/cogentcore/webgpu/wgpu"

	"lmcipher/shared/backend/subspace"
)

// errStale is a read-back that does not match its checksum.
var errStale = errors.New("the GPU did not finish its work, or returned stale data; try --backend cpu")

// A readback is buffers that the host reads after a submission, and the range of
// the program's launches that compute their checksum.
//
// The checksum is needed because a driver may fail silently: wgpu on Metal does
// not report a failed command buffer, and the staging buffer then still holds the
// results before. A new serial number goes up with each submission's uploads, the
// last kernels hash the results with it, and the host hashes what it reads. The
// two sums agree only if the upload, the kernels and the copy all took place.
type readback struct {
	buffers  []buffer
	from, to int
}

// wordsPerThread is how many words a thread hashes for one atomic addition.
const wordsPerThread = 64

// readback records the checksum of buffers.
func (p *program) readback(buffers ...buffer) readback {
	from, start := p.mark(), 0
	for _, b := range buffers {
		p.each("checksum", (b.size+wordsPerThread-1)/wordsPerThread, 1, params{wordsPerThread, b.size, start},
			whole(p.checksum), byItem(b, wordsPerThread, 0))
		start += b.size
	}
	return readback{buffers, from, p.mark()}
}

// submit runs launches in one submission, and returns the contents of the
// readback's buffers. After an error the program cannot be used again, since
// what its buffers hold is unknown.
func (p *program) submit(launches []launch, r readback) ([][]float32, error) {
	total := 0
	for _, b := range r.buffers {
		total += b.size
	}
	if p.staging.size < total+p.checksum.size {
		p.staging = p.allocFor(wgpu.BufferUsageMapRead|wgpu.BufferUsageCopyDst, total+p.checksum.size)
	}
	// A word's hash takes its index plus the serial number, so consecutive serial
	// numbers would only shift the hashes along by one word. This step is 2³²/φ.
	p.serial += 0x9e3779b9
	write(&p.arena, p.checksum, []uint32{p.serial, 0})
	if p.err != nil {
		return nil, p.err
	}
	all, err := p.runAndRead(slices.Concat(launches, p.launches[r.from:r.to]), append(slices.Clip(r.buffers), p.checksum), total+p.checksum.size)
	if err == nil && math.Float32bits(all[total+1]) != checksumOf(p.serial, all[:total]) {
		err = errStale
	}
	if p.fail(err); err != nil {
		return nil, err
	}
	out := make([][]float32, len(r.buffers))
	for i, b := range r.buffers {
		out[i], all = all[:b.size], all[b.size:]
	}
	return out, nil
}

// checksumOf computes on the host what checksum.wgsl does on the device.
func checksumOf(serial uint32, values []float32) (sum uint32) {
	for i, x := range values {
		sum += subspace.Stream{serial, math.Float32bits(x)}.Word(uint32(i))
	}
	return sum
}

// runAndRead runs launches, and returns the n floats of results, one buffer after another.
func (p *program) runAndRead(launches []launch, results []buffer, n int) ([]float32, error) {
	commands, err := p.encode(launches, results)
	if err != nil {
		return nil, err
	}
	defer commands.Release()
	p.queue.Submit(commands)
	p.wait()
	return p.read(p.staging.handle, n)
}

// encode makes the commands that run launches and then copy results to the staging buffer.
func (p *program) encode(launches []launch, results []buffer) (*wgpu.CommandBuffer, error) {
	encoder, err := p.device.CreateCommandEncoder(nil)
	if err != nil {
		return nil, err
	}
	defer encoder.Release()
	pass := encoder.BeginComputePass(nil)
	for _, l := range launches {
		pass.SetPipeline(l.pipeline.ComputePipeline)
		pass.SetBindGroup(0, l.bound, nil)
		pass.DispatchWorkgroups(uint32(l.groups[0]), uint32(l.groups[1]), uint32(l.groups[2]))
	}
	err = pass.End()
	pass.Release()
	at := 0
	for _, r := range results {
		err = cmp.Or(err, encoder.CopyBufferToBuffer(r.handle, 0, p.staging.handle, uint64(4*at), uint64(4*r.size)))
		at += r.size
	}
	if err != nil {
		return nil, err
	}
	return encoder.Finish(nil)
}
