//go:build gpt2

package selm

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"lmcipher/native/hub"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
	"lmcipher/shared/vectors"
)

func TestGPT2(t *testing.T) {
	model, err := hub.FromEnvironment().Load(t.Context(), hub.GPT2)
	if err != nil {
		t.Fatal(err)
	}
	b := cpu.New(model.Model, kernel.AllThreads())
	if *addVectors {
		for _, o := range []Options{{}, {Tune: envelope.TuneAll}, {Variant: envelope.Original, Tune: envelope.TuneAll, Dim: 3000}} {
			name := fmt.Sprintf("gpt2-%v-%v", o.Variant, o.Tune)
			o.ModelName = hub.GPT2
			ciphertext := reproducibly(t, name, b, testKey, sentence[:66], o)
			record(t, "v1", vectors.Vector{Name: name, Comment: "a good ciphertext on GPT-2", Model: hub.GPT2, Expect: "success", Ciphertext: ciphertext}, sentence[:66])
		}
		return
	}
	t.Run("head", func(t *testing.T) { roundTrips(t, b, Options{}, []int{129, 0, 1, 63, 64, 65, 460}, *trips/30, 5.1) })
	t.Run("all", func(t *testing.T) {
		roundTrips(t, b, Options{Tune: envelope.TuneAll}, []int{40}, max(*trips/200, 1), 50)
	})
}

// These messages have bytes for which SmolLM2 has no token of its own.
func TestSmolLM2(t *testing.T) {
	model, err := hub.FromEnvironment().Load(t.Context(), hub.SmolLM2)
	if err != nil {
		t.Fatal(err)
	}
	b := cpu.New(model.Model, kernel.AllThreads())
	if *addVectors {
		for _, o := range []Options{{}, {Tune: envelope.TuneAll}, {Variant: envelope.Original, Tune: envelope.TuneAll, Dim: 3000}} {
			name, text := fmt.Sprintf("smollm2-%v-%v", o.Variant, o.Tune), sentence[:30]+"\x04\x16"
			o.ModelName = hub.SmolLM2
			ciphertext := reproducibly(t, name, b, testKey, text, o)
			record(t, "v1", vectors.Vector{Name: name, Comment: "a good ciphertext on SmolLM2", Model: hub.SmolLM2, Expect: "success", Ciphertext: ciphertext}, text)
		}
		return
	}
	roundTrips(t, b, Options{}, []int{129, 0, 1, 64, 460}, *trips/30, 5.1)
	o := Options{Variant: envelope.Original, Tune: envelope.TuneAll}
	if _, err := Encrypt(t.Context(), io.Discard, strings.NewReader("\x00"), testKey, b, o); !errors.Is(err, ErrNoFit) {
		t.Errorf("the paper's variant, on a token that was never trained, gave %v", err)
	}
}

func TestCompactOnLargeModels(t *testing.T) {
	for _, name := range []string{hub.GPT2, hub.SmolLM2} {
		t.Run(name, func(t *testing.T) {
			model, err := hub.FromEnvironment().Load(t.Context(), name)
			if err != nil {
				t.Fatal(err)
			}
			b := cpu.New(model.Model, kernel.AllThreads())
			if !*addVectors {
				compactRoundTrips(t, b, []int{129, 1, 460}, *trips/30)
				return
			}
			text := sentence + "\x04\xff" // SmolLM2 has no token of its own for these two
			ciphertext := reproducibly(t, name+"-compact", b, testKey, text, Options{Variant: envelope.Compact, ModelName: name, Set: map[string]float64{"chunk": 16}})
			record(t, "v2", vectors.Vector{Name: name + "-compact", Comment: "chunks of tokens, not bytes", Model: name, Expect: "success", Ciphertext: ciphertext}, text)
		})
	}
}
