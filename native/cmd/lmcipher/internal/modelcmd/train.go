package modelcmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/golang/glog"
	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/internal/safefile"
	"lmcipher/native/internal/train"
	"lmcipher/shared/gpt"
	"lmcipher/shared/text"
)

// maxTrainingText bounds the text, which is held in memory.
const maxTrainingText = 2 << 30

// TrainCommand returns "lmcipher train".
func TrainCommand() *cobra.Command {
	recipe := train.Tiny()
	var output, heldOut string
	var force fileio.ForceFlag
	cmd := &cobra.Command{
		Use:   "train -o DIR [--heldout FILE] FILE...",
		Short: "Train a byte-level model on text",
		Long: `Train a byte-level GPT on the given files (plain or .gz, 2 GiB in all), and save
it as a new Hugging Face folder that --model accepts. The defaults are the recipe
of the built-in model, tiny.`,
		Example: `  lmcipher train -o mymodel --heldout test.txt.gz books/*.txt.gz
  lmcipher train -o quick --steps 200 --width 64 notes.txt`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if output == "" || len(files) == 0 {
				return cmdline.Usagef("train needs -o DIR and at least one text file")
			}
			if err := recipe.Check(); err != nil {
				return cmdline.AsUsageError(err)
			}
			return runTrain(cmd.Context(), recipe, files, heldOut, output, force)
		},
	}
	f := cmd.Flags()
	f.StringVarP(&output, "output", "o", "", "save the model in the new folder `DIR`")
	force.RegisterForce(cmd)
	f.StringVar(&heldOut, "heldout", "", "report the saved model's bits per byte on `FILE`")
	f.IntVar(&recipe.Layers, "layers", recipe.Layers, "transformer blocks")
	f.IntVar(&recipe.Width, "width", recipe.Width, "size of a hidden state")
	f.IntVar(&recipe.Heads, "heads", recipe.Heads, "attention heads")
	f.IntVar(&recipe.Context, "context", recipe.Context, "bytes that the model sees at once")
	f.IntVar(&recipe.Steps, "steps", recipe.Steps, "updates")
	f.IntVar(&recipe.Batch, "batch", recipe.Batch, "windows of text in an update")
	f.Float64Var(&recipe.Rate, "rate", recipe.Rate, "peak learning rate")
	f.Uint64Var(&recipe.Seed, "seed", recipe.Seed, "seed of the first weights and of the windows")
	return cmd
}

func runTrain(ctx context.Context, recipe train.Options, files []string, heldOut, output string, force fileio.ForceFlag) error {
	// All that can be wrong with the arguments is found before the long part.
	save, err := folderWriter(output, force, append([]string{heldOut}, files...))
	if err != nil {
		return err
	}
	training, err := readTrainingText(files...)
	if err != nil {
		return err
	}
	var test []byte
	if heldOut != "" {
		if test, err = readTrainingText(heldOut); err != nil {
			return err
		}
	}

	bar := console.NewProgress("training", int64(recipe.Steps), console.InSteps)
	var recent float64
	recipe.Progress = func(step int, bits float64) {
		bar.Set(int64(step))
		recent += bits
		if step%100 == 0 {
			glog.V(1).Infof("step %d: %.3f bits per byte", step, recent/100)
			recent = 0
		}
	}
	model, err := train.Run(ctx, training, recipe)
	bar.Clear()
	if err != nil {
		return err
	}
	saved, err := model.Files()
	if err != nil {
		return err
	}
	if err := save(output, saved); err != nil {
		return err
	}
	if _, err := fmt.Printf("saved %s: %d parameters\n", output, model.Parameters()); err != nil || heldOut == "" {
		return err
	}
	bits, err := train.BitsPerByte(ctx, model, test)
	if err != nil {
		return err
	}
	_, err = fmt.Printf("%.3f bits per byte on %s\n", bits, heldOut)
	return err
}

// folderWriter returns the function that saves a model's files at path, unless it is sure to fail.
func folderWriter(path string, force fileio.ForceFlag, inputs []string) (func(string, map[string][]byte) error, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return safefile.WriteFolder, safefile.CheckFolder(path)
	case !info.IsDir():
		return nil, fmt.Errorf("%s already exists, and is not a folder", path)
	}
	if _, err := os.Stat(filepath.Join(path, gpt.TokenizerFile)); err == nil {
		return nil, fmt.Errorf("%s holds another model's %s, which would be read with the new model; remove it, or name another folder", path, gpt.TokenizerFile)
	}
	for _, name := range []string{gpt.ConfigFile, gpt.WeightsFile, gpt.VocabFile, gpt.MergesFile} {
		if err := fileio.CheckNotInput(filepath.Join(path, name), inputs); err != nil {
			return nil, err
		}
	}
	if err := force.MayReplace(path); err != nil {
		return nil, err
	}
	trial, err := safefile.Create(filepath.Join(path, "trial")) // never committed
	if err == nil {
		trial.Discard()
	}
	return safefile.ReplaceFiles, err
}

// readTrainingText joins files as UTF-8 with line feeds, and one at the end of
// each, however they were saved.
func readTrainingText(files ...string) ([]byte, error) {
	corpus, err := fileio.ReadCorpus(files, maxTrainingText)
	if err != nil {
		return nil, err
	}
	size := 0
	for _, decoded := range corpus {
		size += len(decoded) + 1
	}
	joined := make([]byte, 0, size)
	for _, decoded := range corpus {
		joined = append(append(joined, strings.TrimRight(text.LineFeeds(decoded), " \t\n")...), '\n')
	}
	return joined, nil
}
