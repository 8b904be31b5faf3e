package webgpu

import (
	"strings"
	"testing"
	"time"

	"lmcipher/shaders"
	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
)

// A plan is what a job has asked of a device.
type plan struct {
	dispatches, submissions, readbacks, bindGroups, polls int
	// These are bytes. moved is between the device's memory and its kernels, and
	// projection is Fastfood's part of that.
	moved, projection, uploaded, downloaded, allocated int
	// longest is the time of the longest submission.
	longest time.Duration
}

// A recorder is a driver that runs nothing, and adds up a plan. Its clock moves only
// when it is waited for, as if it did speed units of work a second. All that is read from
// it is zeros, but that every search is accepted and the checksum is right.
type recorder struct {
	plan
	speed float64
	clock time.Time
	ends  []time.Time // of each submission

	// These describe the submissions since the last read-back.
	unread   int
	searches resource
	results  []buffer
}

type recordedResource struct {
	// first is the first word that was last written to a buffer.
	first uint32
}

func (*recordedResource) release() {}

func (r *recorder) newBuffer(_ usage, floats int) (resource, error) {
	r.allocated += 4 * floats
	return new(recordedResource), nil
}

func (r *recorder) write(dst buffer, data []byte) error {
	r.uploaded += len(data)
	dst.memory.(*recordedResource).first = cast[uint32](data)[0]
	return nil
}

func (r *recorder) bind(shaders.Kernel, []buffer) (resource, error) {
	r.bindGroups++
	return new(recordedResource), nil
}

func (r *recorder) submit(launches []launch, results []buffer, _ buffer) (submission, error) {
	for _, l := range launches {
		r.moved += 4 * l.moved
		switch name := l.kernel.Name; {
		case name == "hadamard" || strings.HasPrefix(name, "fastfood"):
			r.projection += 4 * l.moved
		case strings.HasSuffix(name, "_status"):
			r.searches = l.bindings[0].memory
		}
	}
	start, took := r.clock, time.Duration(float64(workOf(launches...))/r.speed*float64(time.Second))
	if n := len(r.ends); n > 0 && r.ends[n-1].After(start) {
		start = r.ends[n-1]
	}
	r.ends, r.longest, r.results = append(r.ends, start.Add(took)), max(r.longest, took), results
	if len(launches) > 0 {
		r.dispatches, r.submissions, r.unread = r.dispatches+len(launches), r.submissions+1, r.unread+1
	}
	return submission(len(r.ends) - 1), nil
}

func (r *recorder) wait(s submission) {
	if r.ends[s].After(r.clock) {
		r.clock = r.ends[s]
	}
}

func (r *recorder) poll() {
	r.polls++
	r.wait(submission(len(r.ends) - 1))
}

func (r *recorder) read(_ buffer, data []byte) error {
	r.readbacks, r.downloaded = r.readbacks+1, r.downloaded+len(data)
	words, at := cast[uint32](data), 0
	for _, b := range r.results[:len(r.results)-1] {
		if b.memory == r.searches {
			searches := cast[search](words[at:][:b.size])
			for i := range searches {
				searches[i] = search{status: uint32(backend.Accept), steps: 1}
			}
		}
		at += b.size
	}
	serial := r.results[len(r.results)-1].memory.(*recordedResource).first
	words[at+1] = checksumOf(serial, words[:at]) + uint32(r.unread-1)
	r.unread, r.searches = 0, nil
	return nil
}

func (*recorder) guard(work func() error) error { return work() }
func (r *recorder) now() time.Time              { return r.clock }

// planOf returns the plan of a job alone.
func (r *recorder) planOf(job func()) plan {
	r.plan = plan{}
	job()
	return r.plan
}

// These are the floats that a discrete GPU binds at once, and the least that WebGPU allows.
const largeBindings, leastBindings = 1 << 28, 1 << 25

// onRecorder returns the back end that a GPU of 10 TFLOPS would get, with a recorder for its driver.
func onRecorder(t testing.TB, model *gpt.Model, maxBinding int) (*Backend, *recorder) {
	r := &recorder{speed: 1e13}
	g := &gpu{name: "the recorder", maxBinding: maxBinding, maxBuffer: 2 * maxBinding, driver: r}
	b, err := newWithOptions(g, model, g.options())
	if err != nil {
		t.Fatal(err)
	}
	return b.(*Backend), r
}
