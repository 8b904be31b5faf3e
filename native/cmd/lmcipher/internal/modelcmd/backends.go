package modelcmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/golang/glog"
	"github.com/spf13/cobra"

	"lmcipher/native/backends"
	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/internal/conformance"
)

// BackendFlag says where a model runs.
type BackendFlag struct{ Name string }

// Register adds the flag to cmd.
func (b *BackendFlag) Register(cmd *cobra.Command) {
	b.Name = backends.Auto
	names := []string{backends.Auto}
	for _, p := range backends.All() {
		names = append(names, p.Name)
	}
	cmd.Flags().Var(cmdline.Choice(&b.Name, names), "backend", "where the model runs")
}

// BackendsCommand returns "lmcipher backends".
func BackendsCommand() *cobra.Command {
	var check bool
	var only BackendFlag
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
				named := only.Name == p.Name
				if !named && only.Name != backends.Auto {
					continue
				}
				device, gpu, err := p.Probe(cmd.Context())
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
				if !gpu && !p.IsCPU() {
					note = " (slow, so auto never picks it)"
				}
				if _, err := fmt.Printf("%-7s %s%s\n", p.Name, device, note); err != nil {
					return err
				}
				if check && !conforms(cmd.Context(), p, gpu) {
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
	only.Register(cmd)
	cmd.Flags().Lookup("backend").Usage = "look at this one alone; auto is all"
	return cmd
}

// conforms runs the suite, and prints its failures and a summary. Cases of GPT-2's
// size run only if large is set.
func conforms(ctx context.Context, p backends.Provider, large bool) bool {
	cases := slices.DeleteFunc(conformance.Cases(), func(c conformance.Case) bool { return p.IsCPU() && c.Compares() })
	bar := console.NewProgress("checking "+p.Name, int64(len(cases)), console.InSteps)
	var passed, failed, skipped int
	var worst conformance.Drift
	for i, c := range cases {
		bar.Set(int64(i))
		if c.Large && !large {
			skipped++
			continue
		}
		drift, err := c.Run(ctx, p.New)
		glog.V(1).Infof("%s: %+v, error: %v", c.Name, drift, err)
		if err != nil {
			bar.Clear()
			fmt.Printf("        FAILED %s: %s\n", c.Name, console.OneLine(err))
			failed++
			continue
		}
		passed++
		if drift.Share() > worst.Share() {
			worst = drift
		}
	}
	bar.Clear()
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
