package solvecmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/shared/models/languages"
	"lmcipher/shared/ngram"
)

const languageCodes = "en, es, de, fr, it or la"

// LanguageFlag adds --lang to cmd.
func LanguageFlag(cmd *cobra.Command, value *string, byDefault string) {
	cmd.Flags().StringVar(value, "lang", byDefault, "the `LANGUAGE`: "+languageCodes+", or a file from 'ngram train'")
}

// LoadLanguage is the command line's decipher.Library: a code, or else a file.
func LoadLanguage(ctx context.Context, name string) (*ngram.Model, error) {
	if model, err := languages.Load(ctx, strings.ToLower(name)); err == nil {
		return model, nil
	}
	file, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, cmdline.Usagef("--lang must be %s, or a model file; there is no file %s", languageCodes, name)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, ngram.MaxFileSize+1))
	if err != nil {
		return nil, err
	}
	model, err := ngram.Load(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return model, nil
}
