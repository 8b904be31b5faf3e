package selmcmd

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/hub"
	"lmcipher/shared/envelope"
)

// A report is what anyone can read from a ciphertext.
type report struct {
	Version int     `json:"version"`
	Armored bool    `json:"armored"`
	Variant string  `json:"variant"`
	Tune    string  `json:"tune"`
	Model   string  `json:"model"`
	ModelID string  `json:"modelId"`
	Secret  string  `json:"secret"`
	Argon2  *argon2 `json:"argon2id,omitempty"`
	// Format 1 has the first three of these, and format 2 the last.
	ChunkBytes  int `json:"chunkBytes,omitempty"`
	Dim         int `json:"dim,omitempty"`
	Bits        int `json:"bits,omitempty"`
	ChunkTokens int `json:"chunkTokens,omitempty"`
	// MessageBytes is nil if the format hides it.
	MessageBytes    *int64 `json:"messageBytes"`
	CiphertextBytes int64  `json:"ciphertextBytes"`
}

type argon2 struct {
	MemoryKiB uint32 `json:"memoryKiB"`
	Passes    uint8  `json:"passes"`
	Lanes     uint8  `json:"lanes"`
}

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
			_, err = fmt.Print(r)
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print one JSON object")
	return cmd
}

func inspect(args []string) (report, error) {
	in, err := fileio.OpenInput(args)
	if err != nil {
		return report{}, err
	}
	defer in.Close()
	reader, err := envelope.NewReader(in)
	if err != nil {
		return report{}, err
	}
	length, err := reader.Skim(nil)
	if err != nil {
		return report{}, err
	}
	h := reader.Header
	r := report{
		Version: h.Version, Armored: reader.Armored, Variant: h.Variant.String(), Tune: h.Tune.String(),
		Model: cmp.Or(hub.Known(h.StoredModelID()), h.ModelName), ModelID: hex.EncodeToString(h.StoredModelID()), Secret: "key",
		ChunkBytes: h.ChunkBytes, Dim: h.Dim(h.ChunkBytes), Bits: h.Bits, ChunkTokens: h.ChunkTokens, CiphertextBytes: in.BytesRead,
	}
	if length >= 0 {
		r.MessageBytes = &length
	}
	if h.HasPassphrase() {
		r.Secret, r.Argon2 = "passphrase", (*argon2)(&h.Argon2)
	}
	return r, nil
}

func (r report) String() string {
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
