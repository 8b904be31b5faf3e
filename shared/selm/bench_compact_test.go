//go:build gpt2

package selm

import (
	"bytes"
	"flag"
	"io"
	"os"
	"slices"
	"testing"

	"lmcipher/native/hub"
	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
)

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
