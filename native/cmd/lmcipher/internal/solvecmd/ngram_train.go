package solvecmd

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/ngram"
)

// maxNgramText bounds the training text, which needs up to 20 times its size in memory.
const maxNgramText = 512 << 20

func ngramTrainCommand() *cobra.Command {
	var options ngram.Options
	var output string
	var force fileio.ForceFlag
	var weights []float64
	cmd := &cobra.Command{
		Use:   "train -o MODEL FILE...",
		Short: "Make letter and word models from text",
		Long: `Make a model file from the given texts (plain or .gz, 512 MiB in all). It holds
letter models of every order up to --order, with and without spaces, and a word
model. Give it to solve, puzzle, score or sample as --lang MODEL.`,
		Example: `  lmcipher ngram train -o dutch.ngram books/*.txt
  lmcipher ngram train -o sv.ngram --letters abcdefghijklmnopqrstuvwxyzåäö --weights 1,3 old.txt new.txt`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if output == "" || len(files) == 0 {
				return cmdline.Usagef("ngram train needs -o MODEL and at least one text file")
			}
			if weights == nil {
				weights = slices.Repeat([]float64{1}, len(files))
			}
			if len(weights) != len(files) || slices.ContainsFunc(weights, func(w float64) bool { return !(w >= 1e-3 && w <= 1e3) }) {
				return cmdline.Usagef("--weights needs a number from 0.001 to 1000 for each of the %d files", len(files))
			}
			if options.Name == "" {
				options.Name = fmt.Sprintf("%.16s", strings.TrimSuffix(filepath.Base(output), filepath.Ext(output)))
			}
			if err := options.Check(); err != nil {
				return cmdline.AsUsageError(err)
			}
			return runNgramTrain(cmd.Context(), files, weights, output, force, options)
		},
	}
	f := cmd.Flags()
	f.StringVarP(&output, "output", "o", "", "write the model to the new file `MODEL`")
	force.RegisterForce(cmd)
	f.IntVar(&options.Order, "order", ngram.MaxOrder, "the highest order of the letter models")
	f.StringVar(&options.Letters, "letters", "", "the `ALPHABET`, in order (default a to z, or the letters of a text in another script)")
	f.StringVar(&options.Name, "name", "", "what results call the language (default from MODEL)")
	f.Float64Var(&options.Prune, "prune", 0.2, "drop n-grams that matter less than this; higher is smaller")
	f.Float64SliceVar(&weights, "weights", nil, "how much each FILE counts")
	return cmd
}

func runNgramTrain(ctx context.Context, files []string, weights []float64, output string, force fileio.ForceFlag, options ngram.Options) error {
	out, err := force.OpenOutput(output, "", files...)
	if err != nil {
		return err
	}
	defer out.Discard()
	corpus, err := fileio.ReadCorpus(files, maxNgramText)
	if err != nil {
		return err
	}
	texts := make([]ngram.Text, len(corpus))
	for i := range corpus {
		texts[i] = ngram.Text{Text: corpus[i], Weight: weights[i]}
	}
	model, err := ngram.Train(ctx, texts, options)
	if err != nil {
		return err
	}
	if _, err := out.Write(model.File()); err != nil {
		return err
	}
	if err := out.Commit(); err != nil {
		return err
	}
	console.Notice(fmt.Sprintf("saved %s: %d bytes, letters %s", output, len(model.File()), model.Alphabet))
	return nil
}
