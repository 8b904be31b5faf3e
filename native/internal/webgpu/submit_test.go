//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/cogentcore/webgpu/wgpu"

	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// A faultyQueue fails silently at one submission, as a driver may.
type faultyQueue struct {
	queue
	// submissions counts those that had commands. The fault strikes at number failAt, from 1.
	submissions, failAt       int
	dropCommands, dropUploads bool
	// afterwards, if set, runs once the failing submission has been queued.
	afterwards func()
}

func (q *faultyQueue) WriteBuffer(buffer *wgpu.Buffer, offset uint64, data []byte) error {
	if q.dropUploads && q.submissions+1 == q.failAt {
		return nil
	}
	return q.queue.WriteBuffer(buffer, offset, data)
}

func (q *faultyQueue) Submit(commands ...*wgpu.CommandBuffer) wgpu.SubmissionIndex {
	q.submissions += len(commands)
	failing := len(commands) > 0 && q.submissions == q.failAt
	if failing && q.dropCommands {
		commands = nil
	}
	index := q.queue.Submit(commands...)
	if failing && q.afterwards != nil {
		q.afterwards()
	}
	return index
}

func injectFaults(t *testing.T) (*gpu, *faultyQueue) {
	g := device(t)
	q := &faultyQueue{queue: g.queue}
	g.queue = q
	t.Cleanup(func() { g.queue = q.queue })
	return g, q
}

func TestEveryDroppedSubmissionIsAnError(t *testing.T) {
	_, q := injectFaults(t)
	roundTrip := func() error {
		q.submissions = 0
		b, err := New(tiny.Model())
		if err != nil {
			return err
		}
		defer b.Close()
		var ciphertext bytes.Buffer
		// The second batch of chunks finds the first one's statuses and θ in its buffers.
		o := selm.Options{Set: map[string]float64{"chunk": 2}, Salt: rand.NewChaCha8([32]byte{})}
		message := strings.NewReader(strings.Repeat("abcd", b.Batch(false)))
		if _, err := selm.Encrypt(t.Context(), &ciphertext, message, envelope.Key{1}, b, o); err != nil {
			return err
		}
		reader, err := envelope.NewReader(&ciphertext)
		if err != nil {
			return err
		}
		return selm.Decrypt(t.Context(), new(bytes.Buffer), reader, envelope.Key{1}, selm.Using(b), nil)
	}
	if err := roundTrip(); err != nil {
		t.Fatal(err)
	}
	all, uploads := q.submissions, len(tiny.Model().Tensors)
	if all < uploads+6 {
		t.Fatalf("only %d submissions follow the weights", all-uploads)
	}
	for _, q.dropUploads = range []bool{false, true} {
		q.dropCommands = !q.dropUploads
		// The last two tensors stand for all of the weights.
		for q.failAt = uploads - 1; q.failAt <= all; q.failAt++ {
			if err := roundTrip(); !errors.Is(err, errStale) {
				t.Errorf("submission %d of %d, dropping uploads %v: got %v", q.failAt, all, q.dropUploads, err)
			}
		}
	}
}

func TestAStaleReadBackIsAnError(t *testing.T) {
	g, q := injectFaults(t)
	before, after := make([]float32, 5000), make([]float32, 5000)
	for i := range before {
		before[i], after[i] = float32(1-2*(i&1)), float32(2*(i&1)-1)
	}
	// Each fault strikes the second of two submissions that copy values and read them back.
	for name, fault := range map[string]func(p *program, r *readback){
		"none":                         func(*program, *readback) {},
		"only the copy to staging ran": func(_ *program, r *readback) { r.to = r.from },
		"two values are stale": func(p *program, _ *readback) {
			q.afterwards = func() {
				_ = q.queue.WriteBuffer(p.staging.handle, 4*4000, bytesOf(before[4000:4002]))
				q.queue.Submit()
			}
		},
	} {
		*q = faultyQueue{queue: q.queue, failAt: 2}
		var read [][]float32
		err := g.do(func() (err error) {
			p := newProgram(g, kernelOptions{bindingLimit: 1 << 10}) // small, so that the checksum takes several launches
			defer p.release()
			x, y := p.constant(before), p.alloc(len(before))
			p.fill(y, y.size, 1, x, x.size)
			copied, r := p.mark(), p.readback(y)
			p.bind()
			if _, err := p.submit(p.launches[:copied], r); err != nil {
				t.Errorf("%s: before the fault: %v", name, err)
			}
			write(&p.arena, x, after)
			fault(p, &r)
			read, err = p.submit(p.launches[:copied], r)
			return err
		})
		if name == "none" && (err != nil || !slices.Equal(read[0], after)) || name != "none" && !errors.Is(err, errStale) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
