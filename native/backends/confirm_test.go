package backends

import (
	"bytes"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"lmcipher/native/internal/conformance"
	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// A spoiledDevice computes on the CPU, in batches of 16, and then lets spoil change each θ.
type spoiledDevice struct {
	backend.Backend
	spoil func(task backend.Task, theta []float32)
}

func (spoiledDevice) Batch(bool) int { return 16 }

func (d spoiledDevice) Fit(ctx context.Context, tasks []backend.Task, o backend.Optimiser) ([]backend.Result, error) {
	results, err := d.Backend.Fit(ctx, tasks, o)
	for i, r := range results {
		d.spoil(tasks[i], r.Theta)
	}
	return results, err
}

// FitBias spoils the logits that the search is given.
func (d spoiledDevice) FitBias(ctx context.Context, tasks []backend.Task, search backend.BiasSearch) ([]backend.Result, error) {
	return d.Backend.FitBias(ctx, tasks, func(i int, logits kernel.Mat, threads kernel.Threads) backend.Result {
		d.spoil(tasks[i], logits.Data[:logits.Rows*logits.Stride])
		return search(i, logits, threads)
	})
}

// openSpoiled opens a spoiledDevice through a Provider, as the real devices are opened.
func openSpoiled(t *testing.T, spoil func(backend.Task, []float32)) backend.Backend {
	b, err := Provider{
		Name:  "spoiled",
		open:  func(m *gpt.Model) (backend.Backend, error) { return spoiledDevice{newCPU(m), spoil}, nil },
		probe: func() (string, bool, error) { return "", false, nil },
	}.New(tiny.Model())
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func encrypt(t *testing.T, b backend.Backend, o selm.Options, length int) error {
	message := bytes.Repeat([]byte("The tide turns at six. "), length)[:length]
	_, err := selm.Encrypt(t.Context(), new(bytes.Buffer), bytes.NewReader(message), envelope.Key{1}, b, o)
	return err
}

func TestOneWrongChunkOfAShortMessageIsAlwaysFound(t *testing.T) {
	for name, spoil := range map[string]func([]float32){
		"reordered": slices.Reverse[[]float32], "zeros": func(theta []float32) { clear(theta) }, "NaN": func(theta []float32) { theta[0] = float32(math.NaN()) },
	} {
		for _, offset := range []int64{0, 1024, 2560, alwaysConfirmedBytes - 64} {
			b := openSpoiled(t, func(task backend.Task, theta []float32) {
				if task.Offset == offset {
					spoil(theta)
				}
			})
			if err := encrypt(t, b, selm.Options{}, alwaysConfirmedBytes); !errors.Is(err, errWrongResult) {
				t.Errorf("%s at byte %d: got %v", name, offset, err)
			}
		}
	}
}

func TestEveryVariantIsConfirmed(t *testing.T) {
	for _, o := range []selm.Options{{}, {Tune: envelope.TuneAll}, {Variant: envelope.Original, Set: map[string]float64{"check-every": 1}}} {
		if err := encrypt(t, openSpoiled(t, func(backend.Task, []float32) {}), o, 16); err != nil {
			t.Errorf("%v, tuning %v, on a sound device: %v", o.Variant, o.Tune, err)
		}
		if err := encrypt(t, openSpoiled(t, func(_ backend.Task, theta []float32) { slices.Reverse(theta) }), o, 16); !errors.Is(err, errWrongResult) {
			t.Errorf("%v, tuning %v: got %v", o.Variant, o.Tune, err)
		}
	}
}

func TestABiasFromWrongLogitsIsFound(t *testing.T) {
	o := selm.Options{Variant: envelope.Compact}
	if err := encrypt(t, openSpoiled(t, func(backend.Task, []float32) {}), o, 200); err != nil {
		t.Errorf("on a sound device: %v", err)
	}
	// This device finds the third chunk's tokens far likelier than they are.
	b := openSpoiled(t, func(task backend.Task, logits []float32) {
		for i, token := range task.Texts[0].Tokens {
			if task.Offset == 128 {
				logits[i*tiny.Model().Vocab+int(token)] += 10
			}
		}
	})
	if err := encrypt(t, b, o, 200); !errors.Is(err, errWrongResult) {
		t.Errorf("got %v", err)
	}
}

func TestAStaleBatchOfALongMessageIsAlwaysFound(t *testing.T) {
	const batchBytes = 16 * 64
	earlier := map[int64][]float32{}
	b := openSpoiled(t, func(task backend.Task, theta []float32) {
		earlier[task.Offset] = theta
		if task.Offset/batchBytes == 6 {
			copy(theta, earlier[task.Offset-batchBytes])
		}
	})
	if err := encrypt(t, b, selm.Options{}, 8*batchBytes); !errors.Is(err, errWrongResult) {
		t.Errorf("got %v", err)
	}
}

// A timedStub takes a fixed time for each task. It accepts every task, and finds
// a text wrong if its Padding is not zero.
type timedStub struct {
	backend.Backend
	perTask time.Duration
	checked []int
}

func (s *timedStub) Close() {}

func (s *timedStub) Fit(_ context.Context, tasks []backend.Task, _ backend.Optimiser) ([]backend.Result, error) {
	time.Sleep(time.Duration(len(tasks)) * s.perTask)
	return slices.Repeat([]backend.Result{{Theta: []float32{1}}}, len(tasks)), nil
}

func (s *timedStub) Step(_ context.Context, tasks []backend.Task, _ [][]float32) (out []backend.Evaluation, _ error) {
	time.Sleep(time.Duration(len(tasks)) * s.perTask)
	for _, task := range tasks {
		s.checked = append(s.checked, task.ID)
		out = append(out, backend.Evaluation{Margins: []float32{float32(1 - task.Texts[0].Padding)}})
	}
	return out, nil
}

// laterTasks returns n tasks from beyond the start of a message.
func laterTasks(n int, texts ...backend.Text) (tasks []backend.Task) {
	for i := range n {
		tasks = append(tasks, backend.Task{ID: i, Offset: 1 << 20, Texts: texts})
	}
	return tasks
}

func TestTheSampleIsRandomAndTakesATenthOfTheTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) { // the clock is simulated
		// The CPU's time for a check, in units of the device's time for a task, gives the sample's size.
		for cost, want := range map[time.Duration]int{1: 100, 4: 25, 100: 1, 1000: 1} {
			cpu := &timedStub{perTask: cost * time.Millisecond}
			c := &confirmed{Backend: &timedStub{perTask: time.Millisecond}, cpu: cpu}
			const batches = 50
			for range batches {
				if _, err := c.Fit(t.Context(), laterTasks(900, backend.Text{}), nil); err != nil {
					t.Fatal(err)
				}
			}
			distinct := len(slices.Compact(slices.Sorted(slices.Values(cpu.checked))))
			if len(cpu.checked) != batches*want || distinct < 4*want {
				t.Errorf("at a cost of %d: %d checks of %d different tasks, want %d in each batch", cost, len(cpu.checked), distinct, want)
			}
		}
	})
}

func TestEveryTextOfATaskIsConfirmed(t *testing.T) {
	c := &confirmed{Backend: &timedStub{}, cpu: &timedStub{}}
	if _, err := c.Fit(t.Context(), laterTasks(1, backend.Text{}, backend.Text{Padding: 2}), nil); !errors.Is(err, errWrongResult) {
		t.Errorf("got %v", err)
	}
}

func TestAutoDoesNotCarryOnAfterUncheckedResultsOfAFaultyGPU(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := &auto{cpu: &timedStub{}, gpu: &confirmed{Backend: &timedStub{}, cpu: &timedStub{perTask: time.Second}}}
		for i, want := range []error{nil, errUntrusted, errUntrusted} {
			if _, err := a.Fit(t.Context(), laterTasks(8, backend.Text{Padding: 2 * (i % 2)}), nil); !errors.Is(err, want) {
				t.Errorf("batch %d: got %v, want %v", i, err, want)
			}
		}
	})
}

// "lmcipher backends --check" runs the suite on a confirmed back end, so no case may return a made-up θ.
func TestTheConformanceSuitePassesThroughConfirmation(t *testing.T) {
	for _, c := range conformance.Cases() {
		// The others repeat these checks on other shapes of model, or take seconds.
		if strings.HasSuffix(c.Name, "/odd-sizes") || strings.HasPrefix(c.Name, "fit/") {
			if _, err := c.Run(t.Context(), func(m *gpt.Model) (backend.Backend, error) { return newConfirmed(newCPU(m), true), nil }); err != nil {
				t.Errorf("%s: %v", c.Name, err)
			}
		}
	}
}
