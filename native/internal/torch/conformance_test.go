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
	conform(t, New, slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool { return c.Large }))
}

// asOnAGPU makes a back end that runs the operations that it would on a GPU.
func asOnAGPU(m *gpt.Model) (backend.Backend, error) {
	return newEngine(m, func() settings { return gpuSettings(0) })
}

func TestConformanceWithAGPUsSettings(t *testing.T) {
	// The settings matter to the backbone's projections, and one step runs all of those.
	conform(t, asOnAGPU, slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool {
		return c.Large || !strings.HasPrefix(c.Name, "step/all/") && !strings.HasPrefix(c.Name, "step/fastfood/")
	}))
}

func conform(t *testing.T, open conformance.Open, cases []conformance.Case) {
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			drift, err := c.Run(t.Context(), open)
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
		return newEngine(m, func() settings {
			s := deviceSettings()
			s.budget, s.backboneBudget = 12_000, 100_000
			return s
		})
	}
	ran := 0
	for _, c := range conformance.Cases() {
		if strings.HasSuffix(c.Name, "/head/odd-sizes") || strings.HasSuffix(c.Name, "/all/odd-sizes") || c.Name == "exchange/sealed-head" {
			if _, err := c.Run(t.Context(), cramped); err != nil {
				t.Errorf("%s: %v", c.Name, err)
			}
			ran++
		}
	}
	if ran != 7 {
		t.Errorf("ran %d cases, want 7", ran)
	}
}
