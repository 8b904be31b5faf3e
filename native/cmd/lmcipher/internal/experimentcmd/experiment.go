// Package experimentcmd has the command experiment.
package experimentcmd

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/internal/experiment"
)

// ExperimentCommand returns "lmcipher experiment".
func ExperimentCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "experiment",
		Short: "Rerun the papers' experiments",
		Long: `Rerun the experiments of the SELM paper (memorize, game) and of Ravi and Knight
(accuracy, equivocation). Each is seeded, uses all cores, and saves every trial
in a results folder: run the same command again to resume it.`,
		Example: `  lmcipher experiment memorize --quick
  lmcipher experiment game --quick
  lmcipher experiment accuracy --quick`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return cmdline.Usagef("name an experiment: memorize, game, accuracy or equivocation")
		},
	}
	cmd.AddCommand(memorizeCommand(), gameCommand(), accuracyCommand(), equivocationCommand())
	return cmd
}

// experimentFlags are those that every experiment takes.
type experimentFlags struct {
	fileio.ForceFlag
	run   experiment.Run
	shard string
	quick bool
}

func (e *experimentFlags) register(cmd *cobra.Command) {
	f := cmd.Flags()
	f.StringVarP(&e.run.Dir, "output", "o", "", "keep the results in `DIR` (default \"results/"+cmd.Name()+"\")")
	e.RegisterForce(cmd)
	f.Uint64Var(&e.run.Seed, "seed", 1, "seed of the messages, the keys and the attackers")
	f.StringVar(&e.shard, "shard", "", "run only part `I/N` of the trials, with I from 1 to N")
	f.BoolVar(&e.quick, "quick", false, "a small version: seconds, or for the game about a minute")
}

// prepare completes the flags. With --quick, those in quick that were not given are set.
func (e *experimentFlags) prepare(cmd *cobra.Command, quick map[string]string) error {
	name := cmd.Name()
	if e.quick {
		name += "-quick"
		for flag, value := range quick {
			if !cmd.Flags().Changed(flag) {
				if err := cmd.Flags().Set(flag, value); err != nil {
					return err
				}
			}
		}
	}
	if e.run.Dir == "" {
		e.run.Dir = "results/" + name
	}
	if e.shard != "" {
		i, n, _ := strings.Cut(e.shard, "/")
		e.run.Shard, _ = strconv.Atoi(i)
		e.run.Shards, _ = strconv.Atoi(n)
		if e.run.Shard < 1 || e.run.Shard > e.run.Shards {
			return cmdline.Usagef("--shard must be I/N, with I from 1 to N")
		}
	}
	e.run.MayReplace, e.run.Notice, e.run.Progress = e.MayReplace, console.Notice, stageProgress
	return nil
}

func (e *experimentFlags) finish(report string, err error) error {
	if err != nil || report == "" {
		return err
	}
	_, err = fmt.Print(report)
	console.Notice("the tables, plots and data are in " + e.run.Dir)
	return err
}

// stageProgress draws a bar on a terminal, and writes a line each minute to a log.
func stageProgress(stage string, trials int) func(int) {
	if console.IsTerminal(os.Stderr) {
		return console.NewProgress(stage, int64(trials), console.InSteps).Follow()
	}
	start, last := time.Now(), time.Now()
	return func(done int) {
		if done > 0 && time.Since(last) > time.Minute {
			last = time.Now()
			left := time.Duration(float64(time.Since(start)) * float64(trials-done) / float64(done))
			console.Notice(fmt.Sprintf("%s: %d of %d done, about %v to go", stage, done, trials, left.Round(time.Second)))
		}
	}
}
