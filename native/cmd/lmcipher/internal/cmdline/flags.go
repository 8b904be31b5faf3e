// Package cmdline has the kinds of flag and the checks of arguments that the
// commands share, and the error for a mistake in them.
package cmdline

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A UsageError is a mistake in the command line.
type UsageError struct{ error }

// AsUsageError marks err as a mistake in the command line.
func AsUsageError(err error) error { return UsageError{err} }

// Usagef is fmt.Errorf for a mistake in the command line.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Choice returns a flag that takes one of a few words.
func Choice(value *string, words []string) pflag.Value { return choiceFlag{value, words} }

type choiceFlag struct {
	value *string
	words []string
}

func (c choiceFlag) String() string { return *c.value }
func (c choiceFlag) Type() string   { return strings.Join(c.words, "|") }
func (c choiceFlag) Set(s string) error {
	if !slices.Contains(c.words, s) {
		return errors.New("it must be " + strings.Join(c.words, " or "))
	}
	*c.value = s
	return nil
}

// Once returns a flag that must not be repeated. A user who gives -k twice would
// otherwise think that both keys open the ciphertext.
func Once(value *string) pflag.Value { return onceFlag{value} }

type onceFlag struct{ value *string }

func (o onceFlag) String() string { return *o.value }
func (o onceFlag) Type() string   { return "string" }
func (o onceFlag) Set(s string) error {
	if *o.value != "" {
		return errors.New("it can be given only once")
	}
	*o.value = s
	return nil
}

// RefuseEmptyFlags catches an unset shell variable: -o "$OUT" must not send a
// secret to standard output.
func RefuseEmptyFlags(cmd *cobra.Command) (err error) {
	cmd.Flags().Visit(func(f *pflag.Flag) {
		if text := f.Value.String(); text == "" || text == "[]" {
			err = Usagef("--%s was given an empty value", f.Name)
		}
	})
	return err
}

// AtMostOneFile checks the arguments of a command that reads one file and has -o.
func AtMostOneFile(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return Usagef("give one input file, not %d; the output is named with -o", len(args))
	}
	return nil
}

// AtMostOneInput is AtMostOneFile for a command that has no -o.
func AtMostOneInput(_ *cobra.Command, args []string) error {
	if len(args) > 1 {
		return Usagef("give one input file, not %d words; text itself goes to standard input", len(args))
	}
	return nil
}

// SeedFlag adds --seed to cmd.
func SeedFlag(cmd *cobra.Command, seed *uint64) {
	cmd.Flags().Uint64Var(seed, "seed", 0, "give the same output for the same `N` (default a new one each time)")
}

// SeededRandom returns a generator with the given --seed, or a random one if that was left out.
func SeededRandom(cmd *cobra.Command, seed uint64) *rand.Rand {
	if !cmd.Flags().Changed("seed") {
		seed = rand.Uint64()
	}
	return rand.New(rand.NewPCG(seed, 0))
}
