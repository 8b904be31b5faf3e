package modelcmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"

	"github.com/golang/glog"
	"github.com/spf13/cobra"

	"lmcipher/native/backends"
	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/internal/bench"
	"lmcipher/shared/gpt"
	"lmcipher/shared/models/tiny"
)

// maxBenchMessage bounds the message, which bench holds in memory.
const maxBenchMessage = 16 << 20

// BenchCommand returns "lmcipher bench".
func BenchCommand() *cobra.Command {
	var model ModelFlags
	var asJSON, small bool
	cmd := &cobra.Command{
		Use:   "bench [--backend NAME] [--model MODEL] [--small] [--json] [FILE]",
		Short: "Measure this machine's speed",
		Long: `Time training steps and decoding at GPT-2's size, on seeded weights that need no
download, and then encryption and decryption of FILE (up to 16 MiB) or of a
built-in message. A MODEL of another architecture, such as smollm2, is used for
the steps and decoding too. Each figure is a median. GOMAXPROCS sets the threads.`,
		Example: `  lmcipher bench
  lmcipher bench --model gpt2 --json notes.txt`,
		Args: cmdline.AtMostOneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			b := bench.Bench{Config: gpt.GPT2()}
			if small {
				b.Config = bench.SmallGPT2()
			}
			return runBench(cmd.Context(), b, model, args, asJSON)
		},
	}
	model.Register(cmd, tiny.Name)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	cmd.Flags().BoolVar(&small, "small", false, "time a model of 1 million weights in place of GPT-2, for a slow device")
	return cmd
}

func runBench(ctx context.Context, b bench.Bench, flags ModelFlags, args []string, asJSON bool) (err error) {
	if len(args) > 0 {
		if b.Message, err = readBenchMessage(args); err != nil {
			return err
		}
	}
	model, err := LoadModel(ctx, flags.Model)
	if err != nil {
		return err
	}
	if model.Type != "gpt2" && b.Config == gpt.GPT2() {
		b.Config = model.Config
	}
	provider, err := backends.Choose(ctx, flags.Backend.Name)
	if err != nil {
		return err
	}
	device, gpu, err := provider.Probe(ctx)
	if err != nil {
		return err
	}
	b.Model, b.Open, b.OnCPU = model.Model, provider.New, provider.IsCPU()
	if !asJSON {
		// Once the output is closed or full, there is no use in going on.
		ctx, stop := context.WithCancelCause(ctx)
		defer stop(nil)
		show := func(line any) {
			if _, err := fmt.Println(line); err != nil {
				stop(err)
			}
		}
		show(fmt.Sprintf("%s: %s; the cipher runs on %s", provider.Name, device, flags.Model))
		b.Report = func(r bench.Result) { show(r) }
		err := b.Run(ctx)
		return cmp.Or(context.Cause(ctx), err)
	}
	var results []bench.Result
	b.Report = func(r bench.Result) {
		glog.V(1).Info(r)
		results = append(results, r)
	}
	if err := b.Run(ctx); err != nil {
		return err
	}
	return json.NewEncoder(os.Stdout).Encode(map[string]any{
		"backend": provider.Name, "device": device, "gpu": gpu, "model": flags.Model, "config": b.Config, "results": results,
	})
}

func readBenchMessage(args []string) ([]byte, error) {
	in, err := fileio.OpenInput(args)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	message, err := io.ReadAll(io.LimitReader(in, maxBenchMessage+1))
	if err == nil && (len(message) == 0 || len(message) > maxBenchMessage) {
		err = fmt.Errorf("%s must hold from 1 byte to 16 MiB", args[0])
	}
	return message, err
}
