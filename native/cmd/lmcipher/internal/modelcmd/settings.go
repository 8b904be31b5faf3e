package modelcmd

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
)

// SettingsFlag gathers each --set NAME=VALUE.
type SettingsFlag struct{ Values map[string]float64 }

// Register adds the flag to cmd.
func (s *SettingsFlag) Register(cmd *cobra.Command) {
	s.Values = map[string]float64{}
	cmd.Flags().Var(s, "set", "change a setting of the optimiser; may be repeated")
}

// Type is what the help shows after the flag.
func (s *SettingsFlag) Type() string { return "NAME=VALUE" }

func (s *SettingsFlag) String() string {
	if len(s.Values) == 0 {
		return ""
	}
	return fmt.Sprint(s.Values)
}

// Set takes one NAME=VALUE.
func (s *SettingsFlag) Set(text string) error {
	name, number, _ := strings.Cut(text, "=")
	value, err := strconv.ParseFloat(strings.TrimSpace(number), 64)
	if err != nil {
		return errors.New("it must be NAME=NUMBER, as in rate=2e-8")
	}
	s.Values[strings.NewReplacer("λ", "lambda", "α", "alpha", "σ", "sigma").Replace(strings.TrimSpace(name))] = value
	return nil
}

// SettingsHelp lists the settings, for a command's help.
func SettingsHelp() string {
	var s strings.Builder
	s.WriteString("Settings for --set:")
	for _, setting := range selm.Settings() {
		fmt.Fprintf(&s, "\n  %-12s %s %v", setting.Name, setting.About, setting.Variants)
	}
	return s.String()
}

// VariantNames lists the values of --variant.
func VariantNames() (names []string) {
	for _, v := range envelope.Variants() {
		names = append(names, v.String())
	}
	return names
}
