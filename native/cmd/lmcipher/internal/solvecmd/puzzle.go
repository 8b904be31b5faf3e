package solvecmd

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

type puzzleFlags struct {
	puzzle.Recipe
	language    string
	seed        uint64
	lines, json bool
}

// PuzzleCommand returns "lmcipher puzzle".
func PuzzleCommand() *cobra.Command {
	p := puzzleFlags{Recipe: puzzle.Recipe{Alphabet: "random"}}
	cmd := &cobra.Command{
		Use:   "puzzle [FILE]",
		Short: "Make a cryptogram, and its answer",
		Long: `Encipher a text (4 MiB at most), by default with a substitution in which no
letter stands for itself. The puzzle goes to standard output and its key to
standard error; --json gives puzzles and answers together. This is for play: it
keeps nothing secret.

` + cipherList(),
		Example: `  echo 'The coffee is in the blue tin.' | lmcipher puzzle
  lmcipher puzzle --alphabet k1 --keyword harbour --groups text.txt
  lmcipher puzzle --cipher vigenere --keyword harbour text.txt
  lmcipher puzzle --lines --json --seed 1 sayings.txt > puzzles.jsonl`,
		Args: cmdline.AtMostOneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := (decipher.Options{Cipher: p.Cipher}).Check(); err != nil {
				return cmdline.AsUsageError(err)
			}
			if p.Keyword != "" && p.Cipher == "substitution" && !strings.HasPrefix(p.Alphabet, "k") {
				return cmdline.Usagef("--keyword needs --alphabet k1, k2 or k3, or a --cipher that has one")
			}
			p.seed = cmdline.SeededRandom(cmd, p.seed).Uint64()
			return p.run(cmd, args)
		},
	}
	f := cmd.Flags()
	f.StringVar(&p.Cipher, "cipher", "substitution", "the `NAME` of the cipher")
	f.Var(cmdline.Choice(&p.Alphabet, []string{"random", "caesar", "k1", "k2", "k3"}), "alphabet", "the kind of a substitution's key")
	f.StringVar(&p.Keyword, "keyword", "", "the `WORD` of the key, or KEY,SQUARE if it has two (default common words)")
	f.BoolVar(&p.Groups, "groups", false, "drop spaces and punctuation, and write groups of five")
	LanguageFlag(cmd, &p.language, "en")
	cmdline.SeedFlag(cmd, &p.seed)
	f.BoolVar(&p.lines, "lines", false, "make a puzzle of each line, each with its own key")
	f.BoolVar(&p.json, "json", false, "print JSON")
	return cmd
}

func (p *puzzleFlags) run(cmd *cobra.Command, args []string) error {
	model, err := LoadLanguage(cmd.Context(), p.language)
	if err != nil {
		return err
	}
	if p.lines {
		input, err := fileio.ReadText(args, maxLines)
		if err != nil {
			return err
		}
		return eachLine(cmd.Context(), input, 1, p.json, func(number int, line string) (any, string, error) {
			made, err := p.make(model, line, number)
			if err != nil {
				return nil, "", err
			}
			return made, made.Ciphertext, nil
		})
	}
	input, err := fileio.ReadText(args, puzzle.MaxSize)
	if err != nil {
		return err
	}
	made, err := p.make(model, input, 1)
	if err != nil {
		return err
	}
	if p.json {
		return fileio.WriteJSON(os.Stdout, made)
	}
	if _, err := fmt.Println(made.Ciphertext); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "\n%s%s", keyTable(made.Key, nil), ruleLine(made.Rule)+settingLines(made.Settings))
	return nil
}

func (p *puzzleFlags) make(model *ngram.Model, text string, line int) (*puzzle.Puzzle, error) {
	clean, err := puzzle.Clean([]byte(text))
	if err != nil {
		return nil, err
	}
	return puzzle.Make(clean, model, p.Recipe, rand.New(rand.NewPCG(p.seed, uint64(line))))
}
