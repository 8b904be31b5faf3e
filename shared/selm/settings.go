package selm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"lmcipher/shared/envelope"
)

// A Setting is a number that Options.Set can change.
type Setting struct {
	Name, About string
	Variants    []envelope.Variant
	least, most float64
	whole       bool
}

// Settings lists what can be set. docs/selm.md has the defaults.
func Settings() []Setting {
	var (
		all         = envelope.Variants()
		sealed      = all[:1]
		paper       = all[1:]
		regularised = all[2:]
	)
	const tiny, huge = 1e-30, 1e30
	return []Setting{
		{"rate", "learning rate at the start", all, tiny, huge, false},
		{"max-steps", "steps before an attempt is given up", all, 1, 1e7, true},
		{"attempts", "subspaces to try for a chunk", all, 1, 255, true},
		{"check-every", "steps between checks of the recital", paper, 1, 1e7, true},
		{"clip", "greatest norm of a gradient", paper, tiny, huge, false},
		{"decay", "steps over which the rate halves", paper, 1, 1e7, true},
		{"batch", "windows of a long message in one update", paper, 1, 1 << 14, true},
		{"lambda", "λ, the regulariser's full weight", regularised, 0, huge, false},
		{"warmup", "steps over which λ rises", regularised, 0, 1e7, true},
		{"alpha", "α, the norm that θ is pulled to", all[2:3], tiny, huge, false},
		{"sigma", "σ, the deviation that θ's entries are pulled to", all[3:], tiny, huge, false},
		{"floor", "least learning rate", sealed, 0, huge, false},
		{"momentum", "share of the last step that is kept", sealed, 0, 0.999, false},
		{"hinge", "lead that training aims for, as a share of the gain", sealed, 0.004, 100, false},
		{"gain", "size of the change to the logits", sealed, 1, 1<<16 - 1, true},
		{"bits", "bits in a coordinate", sealed, 1, 8, true},
		{"chunk", "message bytes that share a θ", sealed, 1, 1 << 10, true},
		{"group", "chunks that share a tag", sealed, 1, 1 << 10, true},
	}
}

func checkSettings(variant envelope.Variant, set map[string]float64) error {
	known := map[string]Setting{}
	for _, s := range Settings() {
		if slices.Contains(s.Variants, variant) {
			known[s.Name] = s
		}
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		switch s, value := known[name], set[name]; {
		case s.Name == "":
			return fmt.Errorf("the variant %v has no setting %q; it has %s", variant, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case !(value >= s.least && value <= s.most):
			return fmt.Errorf("the setting %s is %g, outside %g to %g", name, value, s.least, s.most)
		case s.whole && value != math.Trunc(value):
			return fmt.Errorf("the setting %s is %g, not a whole number", name, value)
		}
	}
	return nil
}

// setting returns what the options set, or else the default.
func setting[T int | float32 | float64](o Options, name string, usual T) T {
	if value, ok := o.Set[name]; ok {
		return T(value)
	}
	return usual
}
