// Package selmcmd has the commands of the SELM cipher: keygen, encrypt, decrypt,
// inspect and serve.
package selmcmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/golang/glog"
	"github.com/spf13/cobra"

	"lmcipher/native/backends"
	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/cmd/lmcipher/internal/modelcmd"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

type encryptFlags struct {
	fileio.ForceFlag
	secret         secretFlags
	model          modelcmd.ModelFlags
	set            modelcmd.SettingsFlag
	options        selm.Options
	output, trace  string
	variant, tune  string
	armor, compact bool
}

// EncryptCommand returns "lmcipher encrypt".
func EncryptCommand() *cobra.Command {
	f := encryptFlags{variant: envelope.Sealed.String(), tune: envelope.TuneHead.String()}
	cmd := &cobra.Command{
		Use:   "encrypt (-k KEY | -p) [-a] [--compact] [-o OUT] [FILE]",
		Short: "Encrypt a file",
		Long: `Encrypt FILE, or standard input, by fine-tuning a model until it recites it.
The default variant, sealed, hides a message's content, though not its length.

With --compact the model does the work, and prose takes less room than it did:
about half with tiny, and a fifth with gpt2. The size then tells how predictable
the message is, as with any compression before encryption. Do not use it on text
that mixes a secret with what an attacker can choose, or when the message is one
of a few that the attacker could list.

The other variants are the SELM paper's: they are for research, and are not safe.

` + modelcmd.SettingsHelp(),
		Example: `  lmcipher encrypt -k my.key -o notes.lmc notes.txt
  echo 'meet at noon' | lmcipher encrypt -p -a
  tar c letters | lmcipher encrypt -k my.key > letters.lmc
  lmcipher encrypt -k my.key --compact --model gpt2 -o essay.lmc essay.txt
  lmcipher encrypt -k my.key --model gpt2 --tune all -o notes.lmc notes.txt
  lmcipher encrypt -k my.key --variant l2 --set warmup=50 --trace steps.jsonl -o x.lmc x.txt`,
		Args: cmdline.AtMostOneFile,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.check(cmd, args); err != nil {
				return cmdline.AsUsageError(err)
			}
			return f.run(cmd.Context(), args)
		},
	}
	f.secret.register(cmd)
	f.model.Register(cmd, tiny.Name)
	f.set.Register(cmd)
	f.RegisterForce(cmd)
	flags := cmd.Flags()
	flags.StringVarP(&f.output, "output", "o", "", "write to the new file `OUT`")
	flags.BoolVarP(&f.armor, "armor", "a", false, "write text that can be pasted or mailed")
	flags.BoolVar(&f.compact, "compact", false, "make it as small as the model allows; its size then\ntells how predictable the message is")
	flags.Var(cmdline.Choice(&f.tune, []string{"head", "all"}), "tune", "fine-tune the output layer, or all layers")
	flags.Var(cmdline.Choice(&f.variant, modelcmd.VariantNames()), "variant", "the cipher")
	flags.IntVar(&f.options.Dim, "dim", 0, "use `N` coordinates for each chunk; an N fitted to\na message reveals how predictable the message is")
	flags.StringVar(&f.trace, "trace", "", "record each step in `FILE`, as JSON Lines; this\nreveals much about the message")
	return cmd
}

// check completes the options, and finds what is wrong with them before any work.
func (f *encryptFlags) check(cmd *cobra.Command, args []string) error {
	o := &f.options
	o.Variant, _ = envelope.ParseVariant(f.variant)
	if f.compact {
		if cmd.Flags().Changed("variant") && o.Variant != envelope.Compact {
			return fmt.Errorf("--compact is a variant of its own, and cannot go with --variant %v", o.Variant)
		}
		o.Variant = envelope.Compact
	}
	o.Set = f.set.Values
	if f.tune == envelope.TuneAll.String() {
		o.Tune = envelope.TuneAll
	}
	switch err := f.secret.check(args); {
	case err != nil:
		return err
	case o.Tune == envelope.TuneHead && !o.Variant.CanTune(o.Tune) && cmd.Flags().Changed("tune"):
		return fmt.Errorf("--variant %v always tunes all layers", o.Variant)
	case o.Dim == 0 && cmd.Flags().Changed("dim"):
		return fmt.Errorf("--dim must be from %d to %d", envelope.MinDim, envelope.MaxDim)
	case !f.armor && fileio.ToTerminal(f.output):
		return errors.New("binary output is kept off the terminal; use -a, -o FILE or a pipe")
	case f.trace != "" && fileio.SameDestination(f.trace, f.output):
		return errors.New("--trace and the ciphertext cannot go to the same place")
	}
	return o.Check()
}

func (f *encryptFlags) run(ctx context.Context, args []string) error {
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
	var steps *trace
	if f.trace != "" {
		file, err := f.OpenOutput(f.trace, f.secret.keyFile, in.Path)
		if err != nil {
			return err
		}
		defer file.Discard()
		steps = newTrace(file)
		f.options.Trace = steps.step
	}
	if f.options.Variant.InClear() {
		console.Notice(fmt.Sprintf("the variant %v is for research and is not safe: its ciphertexts can give away the message", f.options.Variant))
	}

	err = f.encrypt(ctx, out, in)
	// The trace of a message that did not fit is the one most worth reading.
	if steps != nil && (err == nil || errors.Is(err, selm.ErrNoFit)) {
		err = errors.Join(err, steps.close())
	}
	if err != nil {
		return err
	}
	return out.Commit()
}

func (f *encryptFlags) encrypt(ctx context.Context, out fileio.Output, in *fileio.Input) error {
	// The program before us may be asking for a passphrase too. Once it writes, it has one.
	if f.secret.passphrase && in.Piped() {
		if err := in.Await(); err != nil {
			return err
		}
	}
	secret, err := f.secret.get(in, toEncrypt)
	if err != nil {
		return err
	}
	model, err := modelcmd.LoadModel(ctx, f.model.Model)
	if err != nil {
		return err
	}
	o := f.options
	o.ModelName = model.Name
	b, err := backends.Open(ctx, f.model.Backend.Name, model.Model, in.Size)
	if err != nil {
		return err
	}

	var bar *console.Progress
	if o.Streams() {
		bar = console.NewProgress("memorising", in.Size, console.InBytes)
		o.Progress = func(s selm.Stats) { bar.Set(s.Bytes) }
	} else {
		// The whole message is one chunk, and nobody knows how many steps it will take.
		const unknownTotal = -1
		bar = console.NewProgress("memorising", unknownTotal, console.InSteps)
		o.Trace = func(s selm.Step) {
			bar.Set(int64(s.Step))
			if f.options.Trace != nil {
				f.options.Trace(s)
			}
		}
	}
	defer bar.Clear()
	dst, finish := fileio.BesideProgress(out, bar), func() error { return nil }
	if f.armor {
		armor := envelope.NewArmorWriter(dst)
		dst, finish = io.Writer(armor), armor.Close
	}

	start := time.Now()
	stats, err := selm.Encrypt(ctx, dst, in, secret, b, o)
	switch noFit := errors.Is(err, selm.ErrNoFit); {
	case noFit && !o.Streams():
		return fmt.Errorf("%w; raise --dim or --set max-steps, or if it ended early, lower --set rate", err)
	case noFit && o.Dim != 0:
		return fmt.Errorf("%w; raise --dim or leave it out", err)
	case err != nil:
		return err
	}
	glog.V(1).Infof("memorised %d bytes (%d tokens, %d chunks) in %d steps and %d retries, in %v",
		stats.Bytes, stats.Tokens, stats.Chunks, stats.Steps, stats.Retries, time.Since(start).Round(time.Millisecond))
	return finish()
}
