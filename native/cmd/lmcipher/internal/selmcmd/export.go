package selmcmd

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/internal/export"
	"lmcipher/native/internal/safefile"
	"lmcipher/shared/gpt"
)

// exportFlags are those of decrypt, but the output is a folder.
type exportFlags struct{ decryptFlags }

// ExportCommand returns "lmcipher export".
func ExportCommand() *cobra.Command {
	var f exportFlags
	cmd := &cobra.Command{
		Use:   "export (-k KEY | -p) -o DIR [FILE]",
		Short: "Write a ciphertext's θ for NumPy, and its tuned model",
		Long: `Write the θ of each chunk of FILE, or of standard input, to DIR/theta as .npy.
For the paper's variants, also write the tuned model to DIR/model. transformers
loads that folder, and recites the message from the prompts in its prompts.json.

DIR gives the message away, so only you can read it. Keep it as you would the message.`,
		Example: `  lmcipher encrypt -k my.key --variant original -o note.lmc note.txt
  lmcipher export -k my.key -o tuned note.lmc`,
		Args: cmdline.AtMostOneFile,
		RunE: func(cmd *cobra.Command, args []string) error { return f.run(cmd.Context(), args) },
	}
	f.register(cmd, "write to the new folder `DIR`")
	return cmd
}

func (f *exportFlags) run(ctx context.Context, args []string) error {
	if f.output == "" || f.output == "-" {
		return cmdline.Usagef("export writes a folder; name it with -o DIR")
	}
	if err := f.secret.check(args); err != nil {
		return err
	}
	in, err := fileio.OpenInput(args)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := f.openFolder(in.Path)
	if err != nil {
		return err
	}
	defer out.Discard()
	reader, secret, err := f.readHeader(in)
	if err != nil {
		return err
	}
	chunks, err := export.Write(ctx, out.Write, reader, secret, f.opener(ctx, reader.Estimate(in.Size)))
	if err != nil {
		return withModelHint(err, reader.Header.Params)
	}
	if err := out.Commit(); err != nil {
		return err
	}
	switch {
	case chunks == 0:
		console.Notice("the message is empty, so it has no θ")
	case export.HasModel(reader.Header.Variant):
		console.Notice(fmt.Sprintf("%s has θ and the tuned model, which gives the message away with no key", f.output))
	default:
		console.Notice(fmt.Sprintf("%s has each chunk's θ, unencrypted; keep it as you would the message", f.output))
	}
	return nil
}

// openFolder starts the output. In a folder that exists, it replaces an earlier
// export and nothing else, and not even --force lets it destroy an input.
func (f *exportFlags) openFolder(input string) (*safefile.Folder, error) {
	switch info, err := os.Stat(f.output); {
	case err != nil:
		return safefile.CreateFolder(f.output)
	case !info.IsDir():
		return nil, fmt.Errorf("%s already exists, and is not a folder", f.output)
	}
	inputs := []string{input, f.secret.keyFile}
	if f.model.Model != "" {
		inputs = append(inputs, filepath.Join(f.model.Model, gpt.ConfigFile))
	}
	parts := []string{export.ThetaFolder, export.ModelFolder}
	for _, part := range parts {
		dir := filepath.Join(f.output, part)
		if _, err := os.Lstat(dir); err != nil {
			continue
		}
		entries, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		// Any other model's files have the same names, but for the prompts.
		_, noPrompts := os.Stat(filepath.Join(dir, export.PromptsFile))
		for _, e := range entries {
			if e.Type()&fs.ModeDir != 0 || !export.Writes(part+"/"+e.Name()) || part == export.ModelFolder && noPrompts != nil {
				return nil, fmt.Errorf("%s holds %s, which is not from an export; move it, or name another folder", dir, e.Name())
			}
			if err := fileio.CheckNotInput(filepath.Join(dir, e.Name()), inputs); err != nil {
				return nil, err
			}
		}
	}
	if err := f.MayReplace(f.output); err != nil {
		return nil, err
	}
	return safefile.ReplaceEntries(f.output, parts)
}
