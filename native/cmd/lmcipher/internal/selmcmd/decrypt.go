package selmcmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"

	"lmcipher/native/backends"
	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/cmd/lmcipher/internal/modelcmd"
	"lmcipher/native/hub"
	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
)

type decryptFlags struct {
	fileio.ForceFlag
	secret secretFlags
	model  modelcmd.ModelFlags
	output string
}

// DecryptCommand returns "lmcipher decrypt".
func DecryptCommand() *cobra.Command {
	var f decryptFlags
	cmd := &cobra.Command{
		Use:   "decrypt (-k KEY | -p) [-o OUT] [FILE]",
		Short: "Decrypt a file",
		Long: `Decrypt FILE, or standard input, binary or armored. The models tiny, gpt2 and
smollm2 are found by themselves; any other must be named with --model.`,
		Example: `  lmcipher decrypt -k my.key -o notes.txt notes.lmc
  lmcipher decrypt -p < letters.lmc | tar x
  lmcipher decrypt -k my.key --model distilbert/distilgpt2 notes.lmc`,
		Args: cmdline.AtMostOneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.register(cmd, "write to the new file `OUT`")
	return cmd
}

func (f *decryptFlags) register(cmd *cobra.Command, outputUsage string) {
	f.secret.register(cmd)
	f.model.Register(cmd, "")
	f.RegisterForce(cmd)
	cmd.Flags().StringVarP(&f.output, "output", "o", "", outputUsage)
}

func (f *decryptFlags) run(ctx context.Context, args []string) error {
	if err := f.secret.check(args); err != nil {
		return err
	}
	in, err := fileio.OpenInput(args)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := f.OpenOutput(f.output, f.secret.keyFile, in.Path)
	if err != nil {
		return err
	}
	defer out.Discard()
	if fileio.ToTerminal(f.output) {
		out = fileio.TextOnly(out)
	}
	reader, secret, err := f.readHeader(in)
	if err != nil {
		return err
	}
	size := reader.Estimate(in.Size)
	bar := console.NewProgress("reciting", size, console.InBytes)
	defer bar.Clear()
	if err := selm.Decrypt(ctx, fileio.BesideProgress(out, bar), reader, secret, f.opener(ctx, size), bar.Set); err != nil {
		return withModelHint(err, reader.Header.Params)
	}
	return out.Commit()
}

// readHeader starts reading a ciphertext, and gets the kind of secret that it needs.
func (f *decryptFlags) readHeader(in *fileio.Input) (*envelope.Reader, envelope.Secret, error) {
	reader, err := envelope.NewReader(in)
	if err != nil {
		return nil, nil, err
	}
	if err := reader.Header.CheckSecretKind(f.secret.passphrase); err != nil && f.secret.passphrase {
		return nil, nil, fmt.Errorf("%w; use -k KEY", err)
	} else if err != nil {
		return nil, nil, fmt.Errorf("%w; use -p", err)
	}
	secret, err := f.secret.get(in, toDecrypt)
	return reader, secret, err
}

// opener loads the model that the user named, or else the pinned one that the
// ciphertext was made with, on a back end that suits a message of about size bytes.
func (f *decryptFlags) opener(ctx context.Context, size int64) selm.Opener {
	return func(p envelope.Params) (backend.Backend, error) {
		name := f.model.Model
		if name == "" {
			name = hub.Known(p.StoredModelID())
		}
		if name == "" {
			return nil, fmt.Errorf("%w: this was not encrypted with tiny, gpt2 or smollm2", selm.ErrModel)
		}
		model, err := modelcmd.HubClient(name).LoadFor(ctx, name, p.StoredModelID())
		if err != nil {
			return nil, err
		}
		limitGarbage(model.Len())
		return backends.Open(ctx, f.model.Backend.Name, model.Model, size)
	}
}

// withModelHint adds what to do to an error that is selm.ErrModel.
func withModelHint(err error, p envelope.Params) error {
	if errors.Is(err, selm.ErrModel) {
		return fmt.Errorf("%w; %s", err, modelHint(p))
	}
	return err
}

func modelHint(p envelope.Params) string {
	if name := hub.Known(p.StoredModelID()); name != "" {
		return "use --model " + name
	}
	if p.ModelName == "" {
		return "name its model's folder with --model"
	}
	return "if you trust the model that it names, use --model " + p.ModelName
}

// limitGarbage has the collector run more often beside a large model. Its threshold
// is a share of the heap, which is then nearly all weights and cheap to scan.
func limitGarbage(weights int) {
	const largeModel, percent = 50 << 20, 2 // this leaves SmolLM2 about 7 MB of garbage
	if weights >= largeModel && os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
