//go:build gpt2

package webgpu

import (
	"flag"
	"testing"

	"lmcipher/native/hub"
	"lmcipher/native/internal/conformance"
)

var slow = flag.Bool("slow", false, "run the real models even on a software adapter, which takes many minutes")

func TestRealModels(t *testing.T) {
	if device(t).software && !*slow {
		t.Skip("the adapter is a software one; -slow runs the real models on it")
	}
	for _, name := range []string{hub.GPT2, hub.SmolLM2} {
		t.Run(name, func(t *testing.T) {
			model, err := hub.FromEnvironment().Load(t.Context(), name)
			if err != nil {
				t.Fatal(err)
			}
			for _, c := range conformance.CasesOn(name, model.Model) {
				run(t, c, New)
			}
		})
	}
}
