// Package conformance checks a back end against the CPU's. The same suite runs
// in each back end's tests and, on a user's machine, under
// "lmcipher backends --check". It needs no download.
package conformance

import (
	"context"
	"fmt"
	"strings"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// Open makes the back end under test for a model.
type Open func(*gpt.Model) (backend.Backend, error)

// A Case is one check.
type Case struct {
	Name string
	// Large cases have GPT-2's size, which takes a software adapter minutes.
	Large bool

	model func() *gpt.Model
	check func(ctx context.Context, tested, reference backend.Backend) (Drift, error)
}

// Compares reports whether the case only compares numbers with the CPU's, so that
// running it on the CPU would show nothing.
func (c Case) Compares() bool {
	return strings.HasPrefix(c.Name, "step/") || strings.HasPrefix(c.Name, "fit/") || strings.HasPrefix(c.Name, "recite/")
}

// Drift has, in Logits, the greatest difference between the two back ends in any token's
// lead over its rival. Margin is the lead that encryption demands, to absorb that difference.
type Drift struct{ Logits, Margin float64 }

// safetyFactor is how many times greater than any drift the margin must be.
const safetyFactor = 20

// Share returns the drift as a share of the margin.
func (d Drift) Share() float64 {
	if d.Margin == 0 {
		return 0
	}
	return d.Logits / d.Margin
}

// Cases lists the suite.
func Cases() []Case {
	var cases []Case
	for _, s := range shapes {
		cases = append(cases, s.cases()...)
	}
	for _, variant := range []envelope.Variant{envelope.Original, envelope.L2, envelope.Dist} {
		cases = append(cases, Case{"fit/adam/" + variant.String(), false, shortContext, adamCheck(variant)})
	}
	for _, e := range exchanges {
		cases = append(cases, Case{"exchange/" + e.name, false, tiny.Model, e.check})
	}
	return append(cases, Case{"vectors", false, tiny.Model, vectorsCheck(tiny.Name)})
}

// CasesOn lists cases for a large model that the suite cannot carry, with the
// format's vectors for the model of that name.
func CasesOn(name string, model *gpt.Model) []Case {
	s := shape{name: name, model: func() *gpt.Model { return model }, lengths: []int{12}, large: true}
	// Rounding errors grow with the context, so compact's margin is tried on a whole chunk too.
	long := shape{lengths: []int{256}}
	return append(s.cases(),
		Case{"step/logits-of-a-chunk/" + name, true, s.model, long.logitsCheck},
		Case{"exchange/" + name, true, s.model, exchange{length: 40}.check},
		Case{"exchange/compact/" + name, true, s.model, exchange{options: selm.Options{Variant: envelope.Compact}, length: 40}.check},
		Case{"vectors/" + name, true, s.model, vectorsCheck(name)})
}

func (s shape) cases() (cases []Case) {
	for _, m := range modes {
		cases = append(cases,
			Case{"step/" + m.name + "/" + s.name, s.large, s.model, s.stepCheck(m)},
			Case{"recite/" + m.name + "/" + s.name, s.large, s.model, s.reciteCheck(m)})
		// A search that tunes the backbone takes many whole steps, and runs the same code on any model.
		if m.backbone == nil && !s.large || s.name == "odd-sizes" {
			cases = append(cases, Case{"fit/" + m.name + "/" + s.name, s.large, s.model, s.fitCheck(m)})
		}
	}
	return append(cases, Case{"recite/untuned/" + s.name, s.large, s.model, s.reciteCheck(mode{})},
		Case{"step/logits/" + s.name, s.large, s.model, s.logitsCheck},
		Case{"recite/bias/" + s.name, s.large, s.model, s.biasCheck})
}

// Run returns an error if the back end fails the case.
func (c Case) Run(ctx context.Context, open Open) (Drift, error) {
	model := c.model()
	tested, err := open(model)
	if err != nil {
		return Drift{}, err
	}
	defer tested.Close()
	drift, err := c.check(ctx, tested, cpu.New(model, kernel.AllThreads()))
	if err == nil && !(drift.Share() <= 1.0/safetyFactor) {
		err = fmt.Errorf("logits differ by %.2g, more than 1/%d of the margin of %g", drift.Logits, safetyFactor, drift.Margin)
	}
	return drift, err
}
