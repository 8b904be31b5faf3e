//go:build torch && gpt2

package torch

import (
	"math"
	"slices"
	"testing"

	"lmcipher/native/hub"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/conformance"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm"
	"lmcipher/shared/subspace"
)

func TestGPT2(t *testing.T) {
	loaded, err := hub.FromEnvironment().Load(t.Context(), hub.GPT2)
	if err != nil {
		t.Fatal(err)
	}
	model := loaded.Model
	b, reference := open(t, model), cpu.New(model, kernel.AllThreads())
	message := []byte("The tide turns at six.\xff")

	t.Run("vectors", func(t *testing.T) {
		if err := conformance.Vectors(t.Context(), b, "gpt2"); err != nil {
			t.Error(err)
		}
	})
	for name, o := range map[string]selm.Options{"head": {}, "all": {Tune: envelope.TuneAll}} {
		t.Run("exchange/"+name, func(t *testing.T) {
			if err := conformance.Exchange(t.Context(), b, reference, o, message); err != nil {
				t.Errorf("to the CPU: %v", err)
			}
			if err := conformance.Exchange(t.Context(), reference, b, o, message); err != nil {
				t.Errorf("from the CPU: %v", err)
			}
		})
	}
	t.Run("step/fastfood", func(t *testing.T) {
		const margin = 0.1 // what the paper's variants keep
		tasks := []backend.Task{{
			Space: subspace.Space{Trunk: &subspace.Fastfood{Seed: subspace.Seed{1}}, Dim: selm.PaperDim},
			Texts: []backend.Text{{Prompt: []int32{model.Start}, Tokens: model.Tokenizer.Encode(message)}},
		}}
		var answers [2]backend.Evaluation
		for i, b := range []backend.Backend{b, reference} {
			evaluations, err := b.Step(t.Context(), tasks, [][]float32{wave(selm.PaperDim, 5e-8)})
			if err != nil {
				t.Fatal(err)
			}
			answers[i] = evaluations[0]
		}
		got, want := answers[0], answers[1]
		var drift float64
		for i, m := range want.Margins {
			drift = max(drift, math.Abs(float64(got.Margins[i]-m)))
		}
		loss, gradient := relativeError([]float32{got.Loss}, []float32{want.Loss}), relativeError(got.Gradient, want.Gradient)
		t.Logf("drift %.2g; the loss is off by %.2g of its size and the gradient by %.2g", drift, loss, gradient)
		if !(drift <= margin/conformance.Safety && loss <= 1e-3 && gradient <= 1e-3) {
			t.Error("that is too much")
		}
		if !slices.Equal(got.Rivals, want.Rivals) {
			t.Errorf("the rivals are %v, not %v", got.Rivals, want.Rivals)
		}
	})
}
