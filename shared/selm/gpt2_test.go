//go:build gpt2

package selm

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"

	"lmcipher/native/hub"
	"lmcipher/shared/backend"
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

var (
	benchText  = flag.String("text", "", "the `file` that BenchmarkCompact encrypts")
	benchModel = flag.String("model", hub.GPT2, "the model that BenchmarkCompact uses")
)

// BenchmarkCompact times encrypting a file beside the model's forward pass over
// it, and decrypting it. It reports θ's size beside the text's cross-entropy.
func BenchmarkCompact(b *testing.B) {
	must := func(b *testing.B, err error) {
		if b.Helper(); err != nil {
			b.Fatal(err)
		}
	}
	if *benchText == "" {
		b.Skip("needs -text FILE")
	}
	text, err := os.ReadFile(*benchText)
	must(b, err)
	model, err := hub.FromEnvironment().Load(b.Context(), *benchModel)
	must(b, err)
	machine, o := cpu.New(model.Model, kernel.AllThreads()), Options{Variant: envelope.Compact, ModelName: model.Name}
	_, p, err := o.encoder(model.Model)
	must(b, err)
	tokens, costs, err := Surprisal(b.Context(), machine, text, 0)
	must(b, err)
	var entropy float64
	for _, bits := range costs {
		entropy += bits
	}
	var sealed bytes.Buffer
	reader := func(b *testing.B) *envelope.Reader {
		r, err := envelope.NewReader(bytes.NewReader(sealed.Bytes()))
		must(b, err)
		return r
	}

	b.Run("forward", func(b *testing.B) {
		var tasks []backend.Task
		for chunk := range slices.Chunk(tokens, p.ChunkTokens) {
			tasks = append(tasks, backend.Task{Texts: []backend.Text{{Prompt: []int32{model.Start}, Tokens: chunk}}})
		}
		for b.Loop() {
			_, err := machine.FitBias(b.Context(), tasks, func(int, kernel.Mat, kernel.Threads) backend.Result { return backend.Result{} })
			must(b, err)
		}
		b.ReportMetric(entropy/float64(len(text)), "bits/byte")
	})
	b.Run("encrypt", func(b *testing.B) {
		for b.Loop() {
			sealed.Reset()
			_, err := Encrypt(b.Context(), &sealed, bytes.NewReader(text), testKey, machine, o)
			must(b, err)
		}
		var thetaBits float64
		must(b, ReadThetas(reader(b), testKey, Using(machine), func(r backend.Recital) error {
			thetaBits += 8 * float64(kernel.Dot(r.Theta, r.Theta)) // a byte for each entry that is not 0
			return nil
		}))
		b.ReportMetric(thetaBits/entropy, "θ/entropy")
		b.ReportMetric(float64(sealed.Len())/float64(len(text)), "ciphertext/message")
	})
	b.Run("decrypt", func(b *testing.B) {
		for b.Loop() {
			must(b, Decrypt(b.Context(), io.Discard, reader(b), testKey, Using(machine), nil))
		}
		b.ReportMetric(float64(b.N*len(tokens))/b.Elapsed().Seconds(), "tokens/s")
	})
}
