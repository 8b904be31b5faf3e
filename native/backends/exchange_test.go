//go:build torch

package backends

import (
	"os"
	"testing"

	"lmcipher/native/internal/conformance"
	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// The conformance suite pairs each back end with the CPU. This pairs the other two.
func TestWebGPUAndTorchOpenEachOthersCiphertexts(t *testing.T) {
	var pair []backend.Backend
	for _, p := range All()[1:] {
		b, err := p.New(tiny.Model())
		if err != nil && os.Getenv("LMCIPHER_REQUIRE_BACKENDS") == "" {
			t.Skipf("%s is absent: %v", p.Name, err)
		} else if err != nil {
			t.Fatal(err)
		}
		defer b.Close()
		pair = append(pair, b)
	}
	for _, o := range []selm.Options{{}, {Tune: envelope.TuneAll}, {Variant: envelope.Original, Set: map[string]float64{"check-every": 1}}} {
		for i := range pair {
			if err := conformance.Exchange(t.Context(), pair[i], pair[1-i], o, []byte("Low water at six.\x00\xff")); err != nil {
				t.Errorf("%v, tuning %v, from %s: %v", o.Variant, o.Tune, All()[1+i].Name, err)
			}
		}
	}
}
