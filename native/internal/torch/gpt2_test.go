//go:build torch && gpt2

package torch

import (
	"testing"

	"lmcipher/native/hub"
	"lmcipher/native/internal/conformance"
)

func TestGPT2(t *testing.T) {
	model, err := hub.FromEnvironment().Load(t.Context(), hub.GPT2)
	if err != nil {
		t.Fatal(err)
	}
	conform(t, conformance.CasesOn(hub.GPT2, model.Model))
}
