package selmcmd

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/envelope"
)

// secretFlags is the choice between -k and -p.
type secretFlags struct {
	keyFile    string
	passphrase bool
}

func (s *secretFlags) register(cmd *cobra.Command) {
	cmd.Flags().VarP(cmdline.Once(&s.keyFile), "key", "k", "use the key in the file `KEY`, or for - in standard input")
	cmd.Flags().BoolVarP(&s.passphrase, "passphrase", "p", false, "use a passphrase, asked for on the terminal")
}

// check takes the command's arguments, which name its input.
func (s *secretFlags) check(args []string) error {
	input := "-"
	if len(args) > 0 {
		input = args[0]
	}
	switch key := fileio.StatInput(s.keyFile); {
	case s.keyFile != "" && s.passphrase:
		return cmdline.Usagef("-k and -p cannot be used together")
	case s.keyFile == "" && !s.passphrase:
		return cmdline.Usagef("give a key with -k KEY, or -p for a passphrase")
	case envelope.LooksLikeKey(s.keyFile):
		return cmdline.Usagef("-k takes the name of a key file, not the key itself")
	case s.keyFile == "-" && input == "-":
		return cmdline.Usagef("with -k - the key takes standard input, so name the input FILE")
	case fileio.SameFile(key, fileio.StatInput(input)) && !key.Mode().IsRegular():
		return cmdline.Usagef("the key and the input cannot come from the same stream")
	}
	return nil
}

// The values of the last argument of get.
const toEncrypt, toDecrypt = true, false

// get reads the key file or asks for the passphrase. To encrypt, the file must
// hold one key, and the passphrase is asked for twice.
func (s *secretFlags) get(in *fileio.Input, encrypting bool) (envelope.Secret, error) {
	if !s.passphrase {
		keys, err := readKeyFile(s.keyFile)
		if err == nil && encrypting {
			_, err = keys.One()
			err = keyFileError(s.keyFile, err)
		}
		return keys, err
	}
	prompt := "Passphrase: "
	if encrypting {
		prompt = "Passphrase to encrypt with: "
	}
	if in.Piped() { // the program before us may have a bar on this line
		prompt = console.BlankLine + prompt
	}
	first, err := console.AskPassphrase(prompt)
	if err != nil {
		return nil, err
	}
	if first == "" {
		return nil, errors.New("the passphrase is empty")
	}
	if encrypting {
		if second, err := console.AskPassphrase("Confirm passphrase: "); err != nil {
			return nil, err
		} else if second != first {
			return nil, errors.New("the passphrases do not match")
		}
	}
	return envelope.Passphrase(first), nil
}

// readKeyFile reads the keys in a file, or for "-" in standard input.
func readKeyFile(path string) (envelope.Keys, error) {
	in, err := fileio.OpenInput([]string{path})
	if err != nil {
		return nil, fmt.Errorf("key file: %w", err)
	}
	defer in.Close()
	if err := in.HideTyping(); err != nil {
		return nil, keyFileError(path, err)
	}
	keys, err := envelope.ReadKeys(in)
	return keys, keyFileError(path, err)
}

func keyFileError(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case path == "-":
		return fmt.Errorf("the key from standard input: %w", err)
	}
	return fmt.Errorf("key file %s: %w", path, err)
}
