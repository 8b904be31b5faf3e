package selmcmd

import (
	"fmt"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/envelope"
)

// KeygenCommand returns "lmcipher keygen".
func KeygenCommand() *cobra.Command {
	var path string
	var force fileio.ForceFlag
	cmd := &cobra.Command{
		Use:   "keygen [-o KEY]",
		Short: "Make a key",
		Long: `Make a random 256-bit key. The same key encrypts and decrypts, and nothing
encrypted with it can be read without it.`,
		Example: "  lmcipher keygen -o my.key",
		Args:    cobra.NoArgs,
		RunE:    func(*cobra.Command, []string) error { return runKeygen(path, force) },
	}
	cmd.Flags().StringVarP(&path, "output", "o", "", "write to the new file `KEY`, not standard output")
	force.RegisterForce(cmd)
	return cmd
}

func runKeygen(path string, force fileio.ForceFlag) error {
	out, err := force.OpenOutput(path, "")
	if err != nil {
		return err
	}
	defer out.Discard()
	if err := fileio.KeepPrivate(out); err != nil {
		return fmt.Errorf("others could read the key; use -o: %w", err)
	}
	if _, err := out.Write(envelope.NewKey().File()); err != nil {
		return err
	}
	return out.Commit()
}
