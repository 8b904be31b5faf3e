//go:build gpt2

package conformance_test

import (
	"testing"

	"lmcipher/native/hub"
	"lmcipher/native/internal/conformance"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/kernel"
)

func TestTheCPUPassesGPT2sVectors(t *testing.T) {
	model, err := hub.FromEnvironment().Load(t.Context(), hub.GPT2)
	if err != nil {
		t.Fatal(err)
	}
	if err := conformance.Vectors(t.Context(), cpu.New(model.Model, kernel.AllThreads()), hub.GPT2); err != nil {
		t.Error(err)
	}
}
