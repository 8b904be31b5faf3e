//go:build torch

package torch

import (
	"slices"
	"strings"
	"testing"

	"lmcipher/native/internal/conformance"
	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
)

func TestConformance(t *testing.T) {
	conform(t, slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool { return c.Large }))
}

func conform(t *testing.T, cases []conformance.Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			drift, err := c.Run(t.Context(), New)
			if err != nil {
				t.Fatal(err)
			}
			if strings.HasPrefix(c.Name, "step/") {
				t.Logf("drift %.2g against a margin of %g", drift.Logits, drift.Margin)
			}
		})
	}
}

func TestCallsTooLargeForOneBatch(t *testing.T) {
	cramped := func(m *gpt.Model) (backend.Backend, error) {
		b, err := New(m)
		if err == nil {
			b.(*engine).budget = 12_000
		}
		return b, err
	}
	ran := 0
	for _, c := range conformance.Cases() {
		if strings.HasSuffix(c.Name, "/head/odd-sizes") || c.Name == "exchange/sealed-head" {
			if _, err := c.Run(t.Context(), cramped); err != nil {
				t.Errorf("%s: %v", c.Name, err)
			}
			ran++
		}
	}
	if ran != 4 {
		t.Errorf("ran %d cases, want 4", ran)
	}
}
