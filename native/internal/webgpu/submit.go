package webgpu

import (
	"errors"
	"slices"
	"sync/atomic"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// errStale is a read-back that does not match its checksum.
var errStale = errors.New("the GPU did not finish its work, or returned stale data; try --backend cpu")

// A readback is buffers that the host reads after some launches, and the range of
// the program's launches that compute their checksum.
//
// The checksum is needed because a driver may fail silently: wgpu on Metal does
// not report a failed command buffer, and the staging buffer then still holds the
// results before. A new serial number goes up with the uploads, each submission but
// the last adds 1, the last kernels hash the results with the serial number, and the
// host hashes what it reads. The two sums agree only if all of that took place.
type readback struct {
	buffers  []buffer
	from, to int
}

// wordsPerThread is how many words a thread hashes for one atomic addition.
const wordsPerThread = 64

// readback records the checksum of buffers.
func (p *program) readback(buffers ...buffer) readback {
	p.countAt = p.mark()
	p.each("checksum", 1, 1, params{0, 0, 0, 1}, whole(p.checksum), whole(p.unread))
	from, words := p.mark(), 0
	for _, b := range buffers {
		p.each("checksum", ceilDiv(b.size, wordsPerThread), 1, params{wordsPerThread, b.size, words, 0}, whole(p.checksum), byItem(b, wordsPerThread, 0))
		words += b.size
	}
	p.staging.floats = max(p.staging.floats, words+p.checksum.size)
	return readback{buffers, from, p.mark()}
}

// submit runs launches, and returns the contents of the readback's buffers. After an
// error the program cannot be used again, since its constants may not have been uploaded.
func (p *program) submit(launches []launch, r readback) ([][]uint32, error) {
	// A word's hash takes its index plus the serial number, so consecutive serial
	// numbers would only shift the hashes along by one word. This step is 2³²/φ.
	p.serial += 0x9e3779b9
	if write(p, p.checksum, []uint32{p.serial, 0}); p.err != nil {
		return nil, p.err
	}
	total := 0
	for _, b := range r.buffers {
		total += b.size
	}
	all := make([]uint32, total+p.checksum.size)
	submissions, err := p.run(slices.Concat(launches, p.launches[r.from:r.to]), p.launches[p.countAt], append(slices.Clip(r.buffers), p.checksum), p.staging)
	if err == nil {
		err = p.driver.read(p.staging, cast[byte](all))
	}
	if err == nil && all[total+1] != checksumOf(p.serial, all[:total])+uint32(submissions-1) {
		err = errStale
	}
	if p.fail(err); err != nil {
		return nil, err
	}
	out := make([][]uint32, len(r.buffers))
	for i, b := range r.buffers {
		out[i], all = all[:b.size], all[b.size:]
	}
	return out, nil
}

// checksumOf computes on the host what checksum.wgsl does on the device.
func checksumOf(serial uint32, words []uint32) uint32 {
	var total atomic.Uint32
	kernel.AllThreads().For(len(words), 4, func(lo, hi int) {
		var sum uint32
		for i := lo; i < hi; i++ {
			sum += subspace.Stream{serial, words[i]}.Word(uint32(i))
		}
		total.Add(sum)
	})
	return total.Load()
}
