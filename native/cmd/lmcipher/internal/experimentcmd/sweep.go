package experimentcmd

import (
	"fmt"
	"strings"

	"lmcipher/native/cmd/lmcipher/internal/modelcmd"
)

// sweepFlag gathers each --set NAME=VALUE,VALUE...
type sweepFlag map[string][]float64

func (s sweepFlag) Type() string { return "NAME=VALUES" }

func (s sweepFlag) String() string {
	if len(s) == 0 {
		return ""
	}
	return fmt.Sprint(map[string][]float64(s))
}

func (s sweepFlag) Set(text string) error {
	name, list, _ := strings.Cut(text, "=")
	var values []float64
	for number := range strings.SplitSeq(list, ",") {
		one := modelcmd.SettingsFlag{Values: map[string]float64{}}
		if err := one.Set(name + "=" + number); err != nil {
			return err
		}
		for setting, value := range one.Values {
			values = append(values, value)
			s[setting] = values
		}
	}
	return nil
}

// split returns the settings that have one value, and those that have several.
func (s sweepFlag) split() (fixed map[string]float64, swept map[string][]float64) {
	fixed, swept = map[string]float64{}, map[string][]float64{}
	for name, values := range s {
		if len(values) == 1 {
			fixed[name] = values[0]
		} else {
			swept[name] = values
		}
	}
	return fixed, swept
}
