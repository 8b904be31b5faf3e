package webgpu

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// A faultyDriver fails silently at one submission, as a real one may.
type faultyDriver struct {
	driver
	// submissions counts those that had launches. The fault strikes at number failAt, from 1.
	submissions, failAt       int
	dropCommands, dropUploads bool
	// struck says that something was dropped. afterwards, if set, runs once the failing
	// submission has been queued.
	struck     bool
	afterwards func()
}

func (d *faultyDriver) write(dst buffer, data []byte) error {
	if d.dropUploads && d.submissions+1 == d.failAt {
		d.struck = true
		return nil
	}
	return d.driver.write(dst, data)
}

func (d *faultyDriver) submit(launches []launch, results []buffer, staging buffer) (submission, error) {
	d.submissions += min(len(launches), 1)
	failing := len(launches) > 0 && d.submissions == d.failAt
	if failing && d.dropCommands {
		launches, results, d.struck = nil, nil, true
	}
	s, err := d.driver.submit(launches, results, staging)
	if failing && d.afterwards != nil {
		d.afterwards()
	}
	return s, err
}

// now stands still, so that work is cut into the same submissions on any machine.
func (*faultyDriver) now() time.Time { return time.Time{} }

// wait cannot block, since the pace that it would rely on is not measured.
func (d *faultyDriver) wait(submission) { d.poll() }

func injectFaults(t *testing.T) (*gpu, *faultyDriver) {
	g := device(t)
	d := &faultyDriver{driver: g.driver}
	g.driver = d
	t.Cleanup(func() { g.driver, g.pace.measured = d.driver, 0 })
	return g, d
}

func TestEveryDroppedSubmissionIsAnError(t *testing.T) {
	g, d := injectFaults(t)
	roundTrip := func() error {
		d.submissions, d.struck, g.pace.measured = 0, false, 1<<24 // low, so that some work takes several submissions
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
	all := d.submissions
	for _, d.dropUploads = range []bool{false, true} {
		d.dropCommands = !d.dropUploads
		struck := 0
		for d.failAt = 1; d.failAt <= all; d.failAt++ {
			err := roundTrip()
			if d.struck {
				struck++
			}
			if d.struck != errors.Is(err, errStale) {
				t.Errorf("submission %d of %d, dropping uploads %v: got %v", d.failAt, all, d.dropUploads, err)
			}
		}
		// Only the first submission for each read-back has uploads.
		if d.dropCommands && struck != all || d.dropUploads && (struck < 5 || struck == all) {
			t.Errorf("dropping uploads %v, the fault struck in %d of %d submissions", d.dropUploads, struck, all)
		}
	}
}

func TestAStaleReadBackIsAnError(t *testing.T) {
	g, d := injectFaults(t)
	before, after := make([]float32, 5000), make([]float32, 5000)
	for i := range before {
		before[i], after[i] = float32(1-2*(i&1)), float32(2*(i&1)-1)
	}
	// Each fault strikes the second of two submissions that read values back.
	for name, fault := range map[string]func(p *program, r *readback){
		"none":                         func(*program, *readback) {},
		"only the copy to staging ran": func(_ *program, r *readback) { r.to = r.from },
		"two values are stale": func(p *program, _ *readback) {
			d.afterwards = func() {
				_ = d.driver.write(buffer{allocation: p.staging.allocation, offset: 4000}, cast[byte](before[4000:4002]))
				_, _ = d.driver.submit(nil, nil, buffer{})
			}
		},
	} {
		*d = faultyDriver{driver: d.driver, failAt: 2}
		var read [][]uint32
		err := g.do(func() (err error) {
			p := newProgram(g, kernelOptions{bindingLimit: 1 << 10}) // small, so that the checksum takes several launches
			x := p.constant(before)
			p.zero(p.alloc(1))
			r := p.readback(x)
			prepareAlone(t, p)
			if _, err := p.submit(p.launches[:1], r); err != nil {
				t.Errorf("%s: before the fault: %v", name, err)
			}
			write(p, x, after)
			fault(p, &r)
			read, err = p.submit(p.launches[:1], r)
			return err
		})
		if name == "none" && (err != nil || !slices.Equal(cast[float32](read[0]), after)) || name != "none" && !errors.Is(err, errStale) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
