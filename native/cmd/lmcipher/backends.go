package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/golang/glog"
	"github.com/spf13/cobra"

	"lmcipher/native/backends"
	"lmcipher/native/internal/conformance"
)

// backendFlag says where a model runs.
type backendFlag struct{ name string }

func (b *backendFlag) register(cmd *cobra.Command) {
	b.name = backends.Auto
	cmd.Flags().Var(choice{&b.name, backends.Names()}, "backend", "where the model runs")
}

func backendsCommand() *cobra.Command {
	var check bool
	var only backendFlag
	cmd := &cobra.Command{
		Use:   "backends [--check]",
		Short: "List the back ends, and check them on this machine",
		Long: `List the back ends with their devices, or why they cannot run. --check compares
each that can with the CPU, on a suite that needs no download.`,
		Example: `  lmcipher backends
  lmcipher backends --check --backend webgpu`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var failed []string
			for _, p := range backends.All() {
				named := only.name == p.Name
				if !named && only.name != backends.Auto {
					continue
				}
				device, err := p.Probe(cmd.Context())
				if err != nil {
					if _, err := fmt.Printf("%-7s absent: %v\n", p.Name, err); err != nil {
						return err
					}
					if named {
						return fmt.Errorf("the back end %s cannot run", p.Name)
					}
					continue
				}
				note := ""
				if !device.GPU && p.Name != backends.CPU.Name {
					note = " (not a GPU, so auto never picks it)"
				}
				if _, err := fmt.Printf("%-7s %s%s\n", p.Name, device.Name, note); err != nil {
					return err
				}
				if check && !conforms(cmd.Context(), p, device.GPU) {
					failed = append(failed, p.Name)
				}
			}
			if len(failed) > 0 {
				return fmt.Errorf("the checks failed on %s", strings.Join(failed, " and "))
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "run the conformance suite")
	only.register(cmd)
	cmd.Flags().Lookup("backend").Usage = "look at this one alone; auto is all"
	return cmd
}

// conforms runs the suite, and prints its failures and a summary. Cases of GPT-2's size need large.
func conforms(ctx context.Context, p backends.Provider, large bool) bool {
	cases := slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool { return p.Name == backends.CPU.Name && c.Compares() })
	bar := newProgress("checking "+p.Name, int64(len(cases)), inSteps)
	var passed, failed, skipped int
	var worst conformance.Drift
	for i, c := range cases {
		bar.set(int64(i))
		if c.Large && !large {
			skipped++
			continue
		}
		drift, err := c.Run(ctx, p.New)
		glog.V(1).Infof("%s: %+v, error: %v", c.Name, drift, err)
		if err != nil {
			bar.clear()
			fmt.Printf("        FAILED %s: %s\n", c.Name, oneLine(err))
			failed++
			continue
		}
		passed++
		if drift.Share() > worst.Share() {
			worst = drift
		}
	}
	bar.clear()
	fmt.Printf("        %d cases passed and %d failed", passed, failed)
	if skipped > 0 {
		fmt.Printf("; %d of GPT-2's size run only on a GPU", skipped)
	}
	if worst.Logits > 0 {
		fmt.Printf("\n        the worst logit difference, %.2g, is 1/%.0f of its margin", worst.Logits, 1/worst.Share())
	}
	fmt.Println()
	return failed == 0
}
