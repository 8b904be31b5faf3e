package solvecmd

import (
	"fmt"
	"math"
	"os"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/ngram"
)

// The limits on text to score, in bytes, and on text to sample, in characters.
const maxScored, maxSampled, maxSampledWords = 64 << 20, 1_000_000, 2000

// NgramCommand returns "lmcipher ngram".
func NgramCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "ngram",
		Short: "Train and use the letter and word models that solve ciphers",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return cmdline.Usagef("say which: train, score or sample") },
	}
	cmd.AddCommand(ngramTrainCommand(), ngramScoreCommand(), ngramSampleCommand())
	return cmd
}

// ngramFlags picks among a language's models.
type ngramFlags struct {
	language        string
	order           int
	noSpaces, words bool
}

func (n *ngramFlags) register(cmd *cobra.Command, order string) {
	LanguageFlag(cmd, &n.language, "en")
	cmd.Flags().IntVar(&n.order, "order", 0, "use the letter model of order `N` (default "+order+")")
	cmd.Flags().BoolVar(&n.noSpaces, "no-spaces", false, "use the letter model of text without spaces")
	cmd.Flags().BoolVar(&n.words, "words", false, "use the word model")
}

func (n *ngramFlags) load(cmd *cobra.Command) (*ngram.Model, *ngram.Letters, error) {
	if n.words && (n.noSpaces || cmd.Flags().Changed("order")) {
		return nil, nil, cmdline.Usagef("--order and --no-spaces are for the letter models, not --words")
	}
	model, err := LoadLanguage(cmd.Context(), n.language)
	if err != nil {
		return nil, nil, err
	}
	letters := model.Letters(!n.noSpaces)
	if cmd.Flags().Changed("order") && (n.order < 1 || n.order > letters.Order()) {
		return nil, nil, cmdline.Usagef("--order must be from 1 to %d for this model", letters.Order())
	}
	return model, letters, nil
}

// A textScore is a row of 'ngram score'.
type textScore struct {
	Model string `json:"model"`
	// Probability is text, since a long input's is far below any float's.
	Probability      string  `json:"probability"`
	Bits             float64 `json:"bits"`
	BitsPerCharacter float64 `json:"bitsPerCharacter"`
}

func newTextScore(model string, bits float64, characters int) textScore {
	power := -bits * math.Log10(2)
	mantissa, carry, _ := strings.Cut(fmt.Sprintf("%.2e", math.Pow(10, power-math.Floor(power))), "e")
	if carry != "+00" {
		power++
	}
	return textScore{model, fmt.Sprintf("%se%.0f", mantissa, math.Floor(power)), bits, bits / float64(characters)}
}

func ngramScoreCommand() *cobra.Command {
	var flags ngramFlags
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "score [FILE]",
		Short: "Give a text's probability and its bits per character",
		Long: `Give the probability of a text (64 MiB at most) under each of a language's models.
The letter models see its letters, and one space after each word.`,
		Example: `  echo 'the fox' | lmcipher ngram score
  lmcipher ngram score --lang de --order 3 --json brief.txt`,
		Args: cmdline.AtMostOneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			model, letters, err := flags.load(cmd)
			if err != nil {
				return err
			}
			input, err := fileio.ReadText(args, maxScored)
			if err != nil {
				return err
			}
			scores, err := scoreText(model, letters, input, flags)
			if err != nil {
				return err
			}
			if asJSON {
				return fileio.WriteJSON(os.Stdout, scores)
			}
			table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', tabwriter.AlignRight)
			fmt.Fprintln(table, "model\tprobability\tbits\tper character\t")
			for _, s := range scores {
				fmt.Fprintf(table, "%s\t%s\t%.1f\t%.3f\t\n", s.Model, s.Probability, s.Bits, s.BitsPerCharacter)
			}
			return table.Flush()
		},
	}
	flags.register(cmd, "all")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}

func scoreText(model *ngram.Model, letters *ngram.Letters, input string, flags ngramFlags) (scores []textScore, err error) {
	encoded := model.Alphabet.Encode(input)
	if len(encoded) == 0 {
		return nil, fmt.Errorf("the text has none of the letters %s", model.Alphabet)
	}
	characters := len(encoded) + 1
	if flags.noSpaces {
		encoded = model.Alphabet.WithoutSpaces(encoded)
		characters = len(encoded)
	}
	for order := 1; order <= letters.Order() && !flags.words; order++ {
		if flags.order == 0 || flags.order == order {
			scores = append(scores, newTextScore(fmt.Sprintf("%d-gram", order), letters.Bits(encoded, order), characters))
		}
	}
	if flags.order == 0 && !flags.noSpaces {
		scores = append(scores, newTextScore("words", model.WordBits(input), characters))
	}
	return scores, nil
}

func ngramSampleCommand() *cobra.Command {
	var flags ngramFlags
	var length int
	var seed uint64
	cmd := &cobra.Command{
		Use:   "sample",
		Short: "Generate text from a model",
		Example: `  lmcipher ngram sample --order 3
  lmcipher ngram sample --lang la --words --length 200 --seed 7`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if length < 1 || length > maxSampled || flags.words && length > maxSampledWords {
				return cmdline.Usagef("--length must be from 1 to %d (%d with --words)", maxSampled, maxSampledWords)
			}
			model, letters, err := flags.load(cmd)
			if err != nil {
				return err
			}
			random := cmdline.SeededRandom(cmd, seed)
			if flags.order == 0 {
				flags.order = letters.Order()
			}
			if flags.words {
				_, err = fmt.Println(model.SampleWords(random, length))
			} else {
				_, err = fmt.Println(model.Alphabet.Decode(letters.Sample(random, flags.order, length)))
			}
			return err
		},
	}
	flags.register(cmd, "the highest")
	cmd.Flags().IntVar(&length, "length", 80, "characters to generate")
	cmdline.SeedFlag(cmd, &seed)
	return cmd
}
