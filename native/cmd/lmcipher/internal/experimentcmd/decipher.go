package experimentcmd

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/cmd/lmcipher/internal/solvecmd"
	"lmcipher/native/internal/experiment/decipherstudy"
	"lmcipher/shared/decipher/exact"
)

const (
	maxStudyText = 16 << 20
	studyHelp    = `

The plaintexts are runs of whole words from the FILEs (text or .gz, 16 MiB in
all), or from built-in English. Lists are separated by commas.`
)

// studyFlags are those of the experiments on decipherment.
type studyFlags struct {
	experimentFlags
	language string
}

func (s *studyFlags) register(cmd *cobra.Command, c *decipherstudy.Ciphers) {
	s.experimentFlags.register(cmd)
	solvecmd.LanguageFlag(cmd, &s.language, "en")
	cmd.Flags().IntSliceVar(&c.Lengths, "length", []int{2, 4, 8, 16, 32, 64, 128, 256}, "`LENGTHS` in characters, spaces included")
	cmd.Flags().IntVar(&c.Trials, "trials", 50, "ciphers of each length")
}

// load gives a study its model and its text.
func (s *studyFlags) load(cmd *cobra.Command, files []string, c *decipherstudy.Ciphers) (err error) {
	if c.Model, err = solvecmd.LoadLanguage(cmd.Context(), s.language); err != nil {
		return err
	}
	if len(files) == 0 && !strings.EqualFold(s.language, "en") {
		return cmdline.Usagef("the built-in text is English; with --lang, name a FILE of text to cut the ciphers from")
	}
	corpus, err := fileio.ReadCorpus(files, maxStudyText)
	for _, decoded := range corpus {
		c.Text += decoded + "\n"
	}
	return err
}

func accuracyCommand() *cobra.Command {
	var s studyFlags
	var a decipherstudy.Accuracy
	cmd := &cobra.Command{
		Use:   "accuracy [flags] [FILE]...",
		Short: "Measure decipherment error against the length of the cipher",
		Long: `Solve ciphers of each length with each search, and count the letters that come
out wrong. Errors of the search are told apart from errors of the model.` + studyHelp,
		Example: `  lmcipher experiment accuracy --quick
  lmcipher experiment accuracy --search 3,4,5 --length 32,64 -o high-orders
  lmcipher experiment accuracy --lang de -o german roman.txt`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := s.prepare(cmd, map[string]string{"trials": "5"}); err != nil {
				return err
			}
			if err := a.Check(); err != nil {
				return cmdline.AsUsageError(err)
			}
			if err := s.load(cmd, files, &a.Ciphers); err != nil {
				return err
			}
			return s.finish(a.Run(cmd.Context(), s.run))
		},
	}
	s.register(cmd, &a.Ciphers)
	f := cmd.Flags()
	f.StringSliceVar(&a.Searches, "search", []string{"1", "2", "3", decipherstudy.DefaultSearch}, "`SEARCHES`: orders of the exact one, or solve's default")
	f.BoolVar(&a.NoSpaces, "no-spaces", false, "take the spaces out of the ciphers")
	f.DurationVar(&a.Timeout, "timeout", time.Minute, "time for each cipher")
	return cmd
}

func equivocationCommand() *cobra.Command {
	var s studyFlags
	var e decipherstudy.Equivocation
	cmd := &cobra.Command{
		Use:   "equivocation [flags] [FILE]...",
		Short: "Measure the doubt that a cipher leaves, beside Shannon's prediction",
		Long: `Estimate the equivocation of message and key against the length of the cipher,
with each model's entropy and unicity distance. Short ciphers are also summed
over every key.` + studyHelp,
		Example: `  lmcipher experiment equivocation --quick
  lmcipher experiment equivocation --order 2 --sample 1000000 -o large-sample
  lmcipher experiment equivocation --lang de -o german roman.txt`,
		RunE: func(cmd *cobra.Command, files []string) error {
			if err := s.prepare(cmd, map[string]string{"trials": "5"}); err != nil {
				return err
			}
			if err := e.Check(); err != nil {
				return cmdline.AsUsageError(err)
			}
			if err := s.load(cmd, files, &e.Ciphers); err != nil {
				return err
			}
			return s.finish(e.Run(cmd.Context(), s.run))
		},
	}
	s.register(cmd, &e.Ciphers)
	f := cmd.Flags()
	f.IntSliceVar(&e.Orders, "order", []int{1, 2, 3}, "`ORDERS` of the letter model, from 1 to 3")
	f.IntVar(&e.Sample, "sample", exact.PaperSample, "messages to sum over for each cipher")
	return cmd
}
