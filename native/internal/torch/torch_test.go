//go:build torch

package torch

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"lmcipher/native/internal/torch/internal/device"
	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
)

// smallModel makes a step cheap enough to take thousands.
var smallModel = sync.OnceValue(func() *gpt.Model {
	c := gpt.GPT2()
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner, c.Start = 256, 16, 8, 1, 2, 16, 0
	return &gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(256)}
})

func open(t *testing.T, model *gpt.Model) backend.Backend {
	t.Helper()
	b, err := New(model)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}

// smallTasks returns a task for each kind of space, with a θ.
func smallTasks(seed subspace.Seed) (tasks []backend.Task, thetas [][]float32) {
	head := subspace.Head{Seed: seed, Rank: 8, Features: 6, Gain: 4}
	for _, space := range []subspace.Space{
		{Head: head, Dim: 48},
		{Head: head, Backbone: subspace.Sparse{Seed: seed}, Dim: 80},
		{Backbone: &subspace.Fastfood{Seed: seed}, Dim: 40},
	} {
		tasks = append(tasks, backend.Task{Space: space, Hinge: 1, Texts: []backend.Text{{Prompt: []int32{0}, Tokens: []int32{9, 200, 9, 31}}}})
		thetas = append(thetas, sineValues(space.Dim, 1e-3))
	}
	return tasks, thetas
}

func sineValues(n int, height float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(height * math.Sin(float64(i*i)))
	}
	return x
}

func recital(task backend.Task, theta []float32) []backend.Recital {
	return []backend.Recital{{Space: task.Space, Theta: theta, Prompt: []int32{0}, Length: 6, MaxTokens: 6}}
}

// relativeError is NaN if any value is.
func relativeError(got, want []float32) float64 {
	var difference, size float64
	for i, w := range want {
		difference += math.Pow(float64(got[i]-w), 2)
		size += math.Pow(float64(w), 2)
	}
	return math.Sqrt(difference / size)
}

// A scriptedOptimiser is an optimiser that stays at θ = 0 for as long as its function says.
type scriptedOptimiser func(step int) backend.Status

func (w scriptedOptimiser) Start(t backend.Task) backend.Search {
	return &scriptedSearch{scriptedOptimiser: w, theta: make([]float32, t.Space.Dim)}
}

type scriptedSearch struct {
	scriptedOptimiser
	theta []float32
	steps int
}

func (w *scriptedSearch) Next() ([]float32, int) { return w.theta, 0 }
func (w *scriptedSearch) Steps() int             { return w.steps }
func (w *scriptedSearch) Advance(*backend.Evaluation) backend.Status {
	w.steps++
	return w.scriptedOptimiser(w.steps)
}

func TestProbe(t *testing.T) {
	name, gpu, err := Probe()
	if err != nil || !strings.Contains(name, "(libtorch 2.") || gpu == strings.HasPrefix(name, "CPU") {
		t.Fatalf("got %q, %v, %v", name, gpu, err)
	}
	t.Log(name)
	if value := os.Getenv("NVIDIA_TF32_OVERRIDE"); value != "0" {
		t.Errorf("NVIDIA_TF32_OVERRIDE is %q", value)
	}
}

func TestAFreshProcessPrintsAndCreatesNothing(t *testing.T) {
	home := t.TempDir()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestProbe$")
	// Each override would turn TF32 on, which Probe reports if it cannot undo it.
	child.Env = append(os.Environ(), "HOME="+home, "CUDA_CACHE_DISABLE=1", "TORCH_ALLOW_TF32_CUBLAS_OVERRIDE=1", "NVIDIA_TF32_OVERRIDE=1")
	out, err := child.CombinedOutput()
	if rest, _, _ := strings.Cut(string(out), "coverage:"); err != nil || rest != "PASS\n" {
		t.Errorf("%v: %s", err, out)
	}
	if made, err := os.ReadDir(home); err != nil || len(made) > 0 {
		t.Errorf("the home folder has %v: %v", made, err)
	}
}

func TestConcurrentCallsKeepTheirOwnAnswersAndErrors(t *testing.T) {
	b, reference := open(t, smallModel()), cpu.New(smallModel(), 1)
	var wg sync.WaitGroup
	for caller := range 8 {
		wg.Go(func() {
			tasks, thetas := smallTasks(subspace.Seed{byte(caller)})
			for range 5 {
				got, gotErr := b.Step(t.Context(), tasks, thetas)
				want, wantErr := reference.Step(t.Context(), tasks, thetas)
				if err := errors.Join(gotErr, wantErr); err != nil {
					t.Error(err)
					return
				}
				for i, task := range tasks {
					if off := relativeError(got[i].Gradient, want[i].Gradient); !(off < 1e-3) {
						t.Errorf("caller %d, task %d: the gradient is off by %g", caller, i, off)
					}
					gotText, gotErr := b.Recite(t.Context(), recital(task, thetas[i]))
					wantText, wantErr := reference.Recite(t.Context(), recital(task, thetas[i]))
					if err := errors.Join(gotErr, wantErr); err != nil || !slices.Equal(gotText[0], wantText[0]) {
						t.Errorf("caller %d, task %d: recited %q, not %q: %v", caller, i, gotText, wantText, err)
					}
				}
				if _, err := b.Recite(t.Context(), tooLarge); err == nil {
					t.Errorf("caller %d lost its error", caller)
				}
			}
		})
	}
	wg.Wait()
}

// tooLarge needs more keys and values than an address space holds.
var tooLarge = []backend.Recital{{Prompt: []int32{0}, Length: 1, MaxTokens: 1 << 52}}

func TestRunningOutOfMemoryIsAnError(t *testing.T) {
	b := open(t, smallModel())
	before := tensor.Live()
	_, err := b.Recite(t.Context(), tooLarge)
	if err == nil || !strings.Contains(err.Error(), "memory") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v, want one line about memory", err)
	}
	if after := tensor.Live(); after != before {
		t.Errorf("%d tensors became %d", before, after)
	}
	if _, err := b.Recite(t.Context(), recital(backend.Task{}, nil)); err != nil {
		t.Errorf("afterwards: %v", err)
	}
}

func TestAClosedBackEndRefuses(t *testing.T) {
	b := open(t, smallModel())
	b.Close()
	if _, err := b.Recite(t.Context(), recital(backend.Task{}, nil)); err == nil {
		t.Error("it recited")
	}
}

func TestNaNIsNeverAMargin(t *testing.T) {
	tasks, thetas := smallTasks(subspace.Seed{})
	for _, theta := range thetas {
		theta[0] = float32(math.NaN())
	}
	evaluations, err := open(t, smallModel()).Step(t.Context(), tasks, thetas)
	if err != nil {
		t.Fatal(err)
	}
	for i, e := range evaluations {
		if !math.IsNaN(float64(e.LeastMargin())) {
			t.Errorf("task %d has the margins %v", i, e.Margins)
		}
	}
}

func TestCancellingStopsAFitAtTheNextStep(t *testing.T) {
	b := open(t, smallModel())
	tasks, _ := smallTasks(subspace.Seed{})
	for i := range tasks {
		ctx, cancel := context.WithCancel(t.Context())
		steps := 0
		_, err := b.Fit(ctx, tasks[i:][:1], scriptedOptimiser(func(step int) backend.Status {
			if steps = step; step < 3 {
				return backend.Continue
			}
			if cancel(); step == 3 {
				return backend.Continue
			}
			return backend.GiveUp
		}))
		if cancel(); !errors.Is(err, context.Canceled) || steps != 3 {
			t.Errorf("task %d: %v after %d steps", i, err, steps)
		}
	}
}

// A countdownContext is a context that ends once it has been asked enough times.
type countdownContext struct {
	context.Context
	left int
}

func (f *countdownContext) Err() error {
	if f.left--; f.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCancellingStopsARecitalMidway(t *testing.T) {
	_, err := open(t, smallModel()).Recite(&countdownContext{t.Context(), 3}, recital(backend.Task{}, nil))
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestACallThatWaitsItsTurnCanBeCancelled(t *testing.T) {
	b := open(t, smallModel())
	tasks, thetas := smallTasks(subspace.Seed{})
	_, err := b.Fit(t.Context(), tasks[:1], scriptedOptimiser(func(int) backend.Status {
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		defer cancel()
		if _, err := b.Step(ctx, tasks, thetas); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		return backend.GiveUp
	}))
	if err != nil {
		t.Error(err)
	}
}

// residentBytes leaves out what Go and malloc hold free, which varies by 10 MB from one step to another.
func residentBytes(t *testing.T) int {
	debug.FreeOSMemory()
	device.ReturnMemory()
	var total, resident int
	data, err := os.ReadFile("/proc/self/statm")
	if _, scanErr := fmt.Sscan(string(data), &total, &resident); err != nil || scanErr != nil {
		t.Error(err, scanErr)
	}
	return resident * os.Getpagesize()
}

func TestNothingLeaks(t *testing.T) {
	const warm, steps, slack = 200, 1000, 8 << 20
	before := tensor.Live()
	b := open(t, smallModel())
	tasks, thetas := smallTasks(subspace.Seed{})
	for i, task := range tasks {
		var handles, bytes []int
		_, err := b.Fit(t.Context(), tasks[i:][:1], scriptedOptimiser(func(step int) backend.Status {
			if step == warm || step == steps {
				handles, bytes = append(handles, tensor.Live()), append(bytes, residentBytes(t))
			}
			if step == steps {
				return backend.GiveUp
			}
			return backend.Continue
		}))
		if err != nil {
			t.Fatal(err)
		}
		if handles[1] != handles[0] || bytes[1] > bytes[0]+slack {
			t.Errorf("task %d: tensors went %v and bytes %v", i, handles, bytes)
		}
		idle := tensor.Live()
		if _, err := b.Recite(t.Context(), recital(task, thetas[i])); err != nil || tensor.Live() != idle {
			t.Errorf("task %d: reciting left %d tensors: %v", i, tensor.Live()-idle, err)
		}
	}
	b.Close()
	if left := tensor.Live() - before; left != 0 {
		t.Errorf("%d tensors outlive Close", left)
	}
}
