package selmcmd

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/hub"
	"lmcipher/shared/envelope"
)

// InspectCommand returns "lmcipher inspect".
func InspectCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "inspect [--json] [FILE]",
		Short: "Show what a ciphertext reveals without its key",
		Long: `Show the public facts of a ciphertext. With no key they cannot be authenticated:
only decrypt can tell that a file is genuine.`,
		Example: `  lmcipher inspect notes.lmc
  lmcipher inspect --json notes.lmc | jq .messageBytes`,
		Args: cmdline.AtMostOneFile,
		RunE: func(_ *cobra.Command, args []string) error {
			r, err := inspect(args)
			if err != nil {
				return err
			}
			if asJSON {
				return fileio.WriteJSON(os.Stdout, r)
			}
			_, err = fmt.Print(describe(r))
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func inspect(args []string) (envelope.Summary, error) {
	in, err := fileio.OpenInput(args)
	if err != nil {
		return envelope.Summary{}, err
	}
	defer in.Close()
	reader, err := envelope.NewReader(in)
	if err != nil {
		return envelope.Summary{}, err
	}
	summary, err := reader.Summarise()
	summary.Model, summary.CiphertextBytes = cmp.Or(hub.Known(reader.Header.StoredModelID()), summary.Model), in.BytesRead
	return summary, err
}

func describe(r envelope.Summary) string {
	form, model, secret := "binary", r.Model, r.Secret
	if r.Armored {
		form = "armored"
	}
	if model == "" {
		model = "a local folder"
	}
	if a := r.Argon2; a != nil {
		secret += fmt.Sprintf(" (Argon2id: %d KiB, %d passes, %d lanes)", a.MemoryKiB, a.Passes, a.Lanes)
	}
	var s strings.Builder
	fmt.Fprintf(&s, "format:      version %d, %s\n", r.Version, form)
	fmt.Fprintf(&s, "variant:     %s, tuning %s\n", r.Variant, r.Tune)
	fmt.Fprintf(&s, "model:       %s (%s)\n", model, r.ModelID[:16])
	fmt.Fprintf(&s, "secret:      %s\n", secret)
	if r.MessageBytes != nil {
		fmt.Fprintf(&s, "chunks:      %d bytes in %d %d-bit coordinates\n", r.ChunkBytes, r.Dim, r.Bits)
		fmt.Fprintf(&s, "message:     %d bytes\n", *r.MessageBytes)
	} else {
		fmt.Fprintf(&s, "chunks:      %d tokens, in as many coordinates as each needs\n", r.ChunkTokens)
		fmt.Fprintf(&s, "message:     its length is sealed\n")
	}
	fmt.Fprintf(&s, "ciphertext:  %d bytes\n", r.CiphertextBytes)
	return s.String()
}
