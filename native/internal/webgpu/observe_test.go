//go:build cgo && (linux || darwin || windows) && (amd64 || arm64)

package webgpu

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func TestATracedOptimiserStaysOnTheDevice(t *testing.T) {
	device(t)
	b, err := New(tiny.Model())
	if err != nil {
		t.Fatal(err)
	}
	defer b.Close()
	encrypt := func(trace func(selm.Step)) ([]byte, selm.Stats) {
		var out bytes.Buffer
		o := selm.Options{Salt: rand.NewChaCha8([32]byte{}), Set: map[string]float64{"chunk": 12}, Trace: trace}
		stats, err := selm.Encrypt(t.Context(), &out, strings.NewReader("Two chunks, both traced."), envelope.Key{1}, b, o)
		if err != nil {
			t.Fatal(err)
		}
		return out.Bytes(), stats
	}
	var evaluations, accepted int64
	traced, stats := encrypt(func(s selm.Step) {
		if evaluations++; s.Accepted {
			accepted++
		}
		if s.Accepted && s.Wrong > 0 || (s.Step == 0) != (s.Norm == 0) {
			t.Errorf("step %d has the norm %g and %d tokens wrong", s.Step, s.Norm, s.Wrong)
		}
	})
	if accepted != 2 || evaluations != stats.Steps+stats.Chunks+stats.Retries {
		t.Errorf("%d evaluations and %d acceptances were traced for %+v", evaluations, accepted, stats)
	}
	if slices.ContainsFunc(b.(*Backend).stepPrograms, func(st *stepProgram) bool { return st.space.optimiser == backend.Quantised{} }) {
		t.Error("the optimiser ran on the host")
	}
	if plain, _ := encrypt(nil); !bytes.Equal(plain, traced) {
		t.Error("tracing changed the ciphertext")
	}
}
