//go:build cgo && (linux || darwin || windows) && (amd64 || arm64) && gpt2

package webgpu

import (
	"flag"
	"testing"

	"lmcipher/native/hub"
	"lmcipher/native/internal/conformance"
)

var slow = flag.Bool("slow", false, "run GPT-2 even on a software adapter, which takes many minutes")

func TestGPT2(t *testing.T) {
	if device(t).software && !*slow {
		t.Skip("the adapter is a software one; -slow runs GPT-2 on it")
	}
	model, err := hub.FromEnvironment().Load(t.Context(), hub.GPT2)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range conformance.CasesOn("gpt2", model.Model) {
		run(t, c, New)
	}
}
