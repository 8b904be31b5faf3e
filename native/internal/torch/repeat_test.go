//go:build torch

package torch

import (
	"reflect"
	"regexp"
	"slices"
	"testing"

	"lmcipher/native/internal/conformance"
	"lmcipher/native/internal/torch/internal/device"
	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend"
	"lmcipher/shared/models/tiny"
)

// runAll takes a step and decodes a few tokens in each kind of space, on a new back end.
func runAll(t *testing.T, open conformance.Open) map[string][]backend.Evaluation {
	t.Helper()
	b, err := open(tiny.Model())
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	evaluations := map[string][]backend.Evaluation{}
	for name, tasks := range tinyBatches() {
		if evaluations[name], err = b.Step(t.Context(), tasks, thetasFor(tasks)); err != nil {
			t.Fatal(err)
		}
		if _, err := b.Recite(t.Context(), recitalsOf(tasks, 2)); err != nil {
			t.Fatal(err)
		}
	}
	return evaluations
}

func TestRunsRepeatToTheBit(t *testing.T) {
	for settings, open := range map[string]conformance.Open{"this device's": New, "a GPU's": asOnAGPU} {
		first := runAll(t, open)
		for name, again := range runAll(t, open) {
			if !reflect.DeepEqual(again, first[name]) {
				t.Errorf("%s differs between runs with %s settings", name, settings)
			}
		}
	}
}

// nondeterministic matches what the documentation of torch.use_deterministic_algorithms
// lists for CUDA, and the gradients of embeddings. Convolution, pooling and padding are left out.
var nondeterministic = regexp.MustCompile(`index_add|index_put|index_copy|index_reduce|scatter_add|scatter_reduce|::put|` +
	`(gather|index_select|embedding\w*)_backward|repeat_interleave|nll_loss|cumsum|histc|bincount|median`)

func TestAGPUIsAskedForNoAtomicSum(t *testing.T) {
	suspects := func(f func()) []string {
		names := slices.DeleteFunc(device.Operations(f), func(name string) bool { return !nondeterministic.MatchString(name) })
		slices.Sort(names)
		return slices.Compact(names)
	}
	if found := suspects(func() { runAll(t, asOnAGPU) }); len(found) > 0 {
		t.Errorf("it runs %v", found)
	}

	// This shows that the test sees into autograd.
	found := suspects(func() {
		if err := tensor.Run(t.Context(), func() error {
			x := tensor.Full(1, 2, 2).Variable()
			x.Rows(tensor.Range[int64](2)).Gradients(x)
			return nil
		}); err != nil {
			t.Error(err)
		}
	})
	if !slices.Contains(found, "aten::index_select_backward") {
		t.Errorf("the gradient of Rows runs only %v", found)
	}
}
