package selm

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"lmcipher/shared/envelope"
	"lmcipher/shared/selm/internal/construction"
)

// A Setting is a number that Options.Set can change.
type Setting struct {
	Name, About string
	Variants    []envelope.Variant
}

// Settings lists what can be set. docs/selm.md has the defaults.
func Settings() (all []Setting) {
	for _, variant := range envelope.Variants() {
		for _, s := range constructions[variant].Traits().Settings {
			i := slices.IndexFunc(all, func(listed Setting) bool { return listed.Name == s.Name && listed.About == s.About })
			if i < 0 {
				i, all = len(all), append(all, Setting{Name: s.Name, About: s.About})
			}
			all[i].Variants = append(all[i].Variants, variant)
		}
	}
	return all
}

func checkSettings(variant envelope.Variant, settings []construction.Setting, set map[string]float64) error {
	known := map[string]construction.Setting{}
	for _, s := range settings {
		known[s.Name] = s
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		switch s, value := known[name], set[name]; {
		case s.Name == "":
			return fmt.Errorf("the variant %v has no setting %q; it has %s", variant, name, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		case !(value >= s.Least && value <= s.Most):
			return fmt.Errorf("the setting %s is %g, outside %g to %g", name, value, s.Least, s.Most)
		case s.Whole && value != math.Trunc(value):
			return fmt.Errorf("the setting %s is %g, not a whole number", name, value)
		}
	}
	return nil
}
