//go:build gpt2

package conformance_test

import (
	"testing"

	"lmcipher/native/hub"
	"lmcipher/native/internal/conformance"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/kernel"
)

func TestTheCPUPassesTheRealModelsVectors(t *testing.T) {
	for _, name := range []string{hub.GPT2, hub.SmolLM2} {
		t.Run(name, func(t *testing.T) {
			model, err := hub.FromEnvironment().Load(t.Context(), name)
			if err != nil {
				t.Fatal(err)
			}
			if err := conformance.Vectors(t.Context(), cpu.New(model.Model, kernel.AllThreads()), name); err != nil {
				t.Error(err)
			}
		})
	}
}
