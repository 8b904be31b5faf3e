//go:build torch && gpt2

package torch

import (
	"testing"

	"lmcipher/native/hub"
	"lmcipher/native/internal/conformance"
)

func TestRealModels(t *testing.T) {
	for _, name := range []string{hub.GPT2, hub.SmolLM2} {
		t.Run(name, func(t *testing.T) {
			model, err := hub.FromEnvironment().Load(t.Context(), name)
			if err != nil {
				t.Fatal(err)
			}
			conform(t, New, conformance.CasesOn(name, model.Model))
		})
	}
}
