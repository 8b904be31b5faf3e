// Command lmcipher encrypts and decrypts files by making a language model
// memorise them, and solves cryptograms.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"lmcipher/native/backends"
	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/experimentcmd"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/cmd/lmcipher/internal/modelcmd"
	"lmcipher/native/cmd/lmcipher/internal/selmcmd"
	"lmcipher/native/cmd/lmcipher/internal/solvecmd"
	"lmcipher/native/internal/torch"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
)

const (
	exitFailure = 1
	exitUsage   = 2
	// exitUncertain says that solve gave an answer that may be wrong.
	exitUncertain = 3
)

func main() { os.Exit(run()) }

func run() int {
	if backends.AnswerProbe() {
		return 0
	}
	console.ExitOnSignal()
	torch.AllowMallocTuning()
	root := rootCommand()
	// Whatever cobra refuses before a command starts is wrong usage.
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		tuneCollector(cmd)
		return cmdline.RefuseEmptyFlags(cmd)
	}
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	if errors.Is(err, solvecmd.ErrUncertain) { // the notes have said why
		return exitUncertain
	}
	if fileio.IsBrokenPipe(err) { // the reader has all that it wants
		return console.ExitSignal + int(syscall.SIGPIPE)
	}
	message := console.OneLine(err)
	if !started || errors.As(err, new(cmdline.UsageError)) {
		if cmd.Name() == "help" {
			cmd = root
		}
		fmt.Fprintf(os.Stderr, "lmcipher: %s (see '%s --help')\n", message, cmd.CommandPath())
		return exitUsage
	}
	console.Notice(message)
	return exitFailure
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "lmcipher",
		Short: "Make and break ciphers with language models",
		Long: `lmcipher encrypts a file by fine-tuning a language model, in a subspace that the
key picks, until the model recites it (SELM). Its secrecy comes from
ChaCha20-Poly1305, which seals the result; the model adds none.

It also names and breaks classical ciphers, and repairs the garbled text of
broken PDFs, offline and in six languages.`,
		Example: `  lmcipher keygen -o my.key
  lmcipher encrypt -k my.key -o notes.lmc notes.txt
  lmcipher decrypt -k my.key notes.lmc
  echo 'Gur pbssrr vf va gur oyhr gva.' | lmcipher solve`,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(
		selmcmd.KeygenCommand(), selmcmd.EncryptCommand(), selmcmd.DecryptCommand(), selmcmd.InspectCommand(), selmcmd.ExportCommand(),
		solvecmd.SolveCommand(), solvecmd.PuzzleCommand(), solvecmd.NgramCommand(),
		selmcmd.ServeCommand(), experimentcmd.ExperimentCommand(), modelcmd.TrainCommand(), modelcmd.BackendsCommand(), modelcmd.BenchCommand(), versionCommand(),
	)
	refuseUnknownTopics(root)

	// glog would otherwise write files to the temporary folder.
	_ = flag.Set("logtostderr", "true")
	verbose := root.PersistentFlags().VarPF(verbosity{flag.Lookup("v").Value}, "verbose", "v", "log what is being done")
	verbose.NoOptDefVal, verbose.DefValue = "true", "false"
	return root
}

// refuseUnknownTopics makes "help" and "completion" fail on an unknown word. As
// cobra defines them, they exit with status 0.
func refuseUnknownTopics(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	help, _, _ := root.Find([]string{"help"})
	help.Args = func(_ *cobra.Command, topic []string) error {
		cmd, rest, err := root.Find(topic)
		if err != nil {
			return err
		}
		return cobra.NoArgs(cmd, rest)
	}
	root.InitDefaultCompletionCmd()
	completion, _, _ := root.Find([]string{"completion"})
	completion.RunE = func(*cobra.Command, []string) error {
		return cmdline.Usagef("name a shell: bash, zsh, fish or powershell")
	}
}

// verbosity presents glog's level as a switch.
type verbosity struct{ flag.Value }

func (verbosity) Type() string     { return "bool" }
func (verbosity) IsBoolFlag() bool { return true }
func (v verbosity) Set(s string) error {
	if level, ok := map[string]string{"true": "1", "false": "0"}[s]; ok {
		s = level
	}
	return v.Value.Set(s)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  lmcipher version",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			info, _ := debug.ReadBuildInfo()
			_, err := fmt.Printf("lmcipher %s (formats %d and %d, %s, %s kernels)\n", info.Main.Version, envelope.Sealed.Version(), envelope.Compact.Version(), info.GoVersion, kernel.Name())
			return err
		},
	}
}
