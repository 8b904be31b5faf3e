// Package solvecmd has the commands for classical ciphers: solve, puzzle and ngram.
package solvecmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/cmdline"
	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/native/cmd/lmcipher/internal/modelcmd"
	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/kernel"
	"lmcipher/shared/ngram"
	"lmcipher/shared/text"
)

type solveFlags struct {
	decipher.Options
	fileio.ForceFlag
	rescore, program string
	keyFile, saveKey string
	timeout          time.Duration
	lines, json      bool
	// listed says that --top was given, which shows even answers that do not read.
	listed bool
}

// SolveCommand returns "lmcipher solve".
func SolveCommand() *cobra.Command {
	var s solveFlags
	cmd := &cobra.Command{
		Use:   "solve [FILE]",
		Short: "Solve a classical cipher, or repair a PDF's garbled text",
		Long: `Find out what cipher a text is in, and solve it (4 MiB at most). The plaintext
goes to standard output, and the key and any doubts to standard error. The exit
status is 0 if it is solved, 3 if the answer is uncertain, and 1 if nothing reads.

It also repairs the garbled text of a PDF whose fonts have no Unicode map. That
cipher is called charcode.

` + cipherList(),
		Example: `  echo 'Gur pbssrr vf va gur oyhr gva.' | lmcipher solve
  lmcipher solve --hint Q=e --crib 'my dear' --top 5 puzzle.txt
  lmcipher solve --cipher playfair --json letter.txt
  pdftotext paper.pdf - | lmcipher solve --save-key paper.key
  lmcipher solve --exact --order 2 --write-lp puzzle.lp puzzle.txt`,
		Args: cmdline.AtMostOneInput,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := s.check(cmd); err != nil {
				return cmdline.AsUsageError(err)
			}
			s.listed = cmd.Flags().Changed("top")
			return s.run(cmd.Context(), args)
		},
	}
	f := cmd.Flags()
	f.SortFlags = false
	LanguageFlag(cmd, &s.Language, "")
	f.StringVar(&s.Cipher, "cipher", "", "insist on the cipher `NAME` (default any)")
	f.StringArrayVar(&s.Hints, "hint", nil, "known letters, as `Q=e` or QWBYQ=racer; may be repeated")
	f.StringArrayVar(&s.Cribs, "crib", nil, "`TEXT` that is somewhere in the answer; may be repeated")
	f.BoolVar(&s.NoSelf, "no-self", false, "no letter stands for itself")
	f.Var(cmdline.Choice(&s.Alphabet, []string{"k1", "k2", "k3"}), "alphabet", "insist on a keyword alphabet")
	f.BoolVar(&s.Homophonic, "homophonic", false, "a letter may have several symbols")
	f.IntVar(&s.Top, "top", 1, "give the best `N` answers")
	f.StringVar(&s.rescore, "rescore", "", "let the GPT `MODEL` choose among the best answers: gpt2, smollm2, a Hugging Face id, or a folder")
	f.BoolVar(&s.Exact, "exact", false, "find the most probable key under a letter model, with a proof")
	f.IntVar(&s.Order, "order", 0, "the order `N` of that model, from 1 to 5 (default 3)")
	f.StringVar(&s.program, "write-lp", "", "also write that problem to `FILE`, as an integer program")
	f.StringVar(&s.saveKey, "save-key", "", "write the key of garbled text to `FILE`, which you can correct")
	f.StringVar(&s.keyFile, "key", "", "repair garbled text with the key in `FILE`")
	s.RegisterForce(cmd)
	f.DurationVar(&s.timeout, "timeout", 0, "give the best so far after this long on a puzzle, as in 5s")
	f.BoolVar(&s.lines, "lines", false, "take each line as a puzzle, and give one line for each")
	f.BoolVar(&s.json, "json", false, "print JSON")
	return cmd
}

func (s *solveFlags) check(cmd *cobra.Command) error {
	options := s.Options
	if s.program != "" {
		options.Program = io.Discard
	}
	if s.keyFile != "" || s.saveKey != "" {
		options.FontKey = "any"
	}
	if s.rescore != "" {
		options.Rescorer = decipher.NewRescorer(nil, kernel.AllThreads())
	}
	switch changed := cmd.Flags().Changed; {
	case s.Top < 1, changed("order") && s.Order < 1:
		return errors.New("--top and --order must be 1 or more")
	case changed("timeout") && s.timeout <= 0:
		return errors.New("--timeout must be more than zero")
	case s.lines && s.program != "":
		return errors.New("--write-lp takes one puzzle, so not --lines")
	case s.lines && s.Top > 1 && !s.json:
		return errors.New("--top with --lines needs --json, to keep each puzzle to one line")
	case s.lines && s.saveKey != "":
		return errors.New("--save-key takes one text, so not --lines")
	case s.program == "-" || s.saveKey == "-":
		return errors.New("--write-lp and --save-key need a file: the answer goes to standard output")
	case s.keyFile == "-":
		return errors.New("--key needs a file: standard input is for the text")
	}
	return options.Check()
}

func (s *solveFlags) run(ctx context.Context, args []string) error {
	if s.rescore == "" && !s.Exact {
		putOffCollecting(!s.lines)
	}
	library, err := s.library(ctx)
	if err != nil {
		return err
	}
	in, err := fileio.OpenInput(args)
	if err != nil {
		return err
	}
	limit := puzzle.MaxSize
	if s.lines {
		limit = maxLines
	}
	input, err := in.Bytes(limit)
	if err != nil {
		return err
	}
	if err := s.readKey(); err != nil {
		return err
	}
	var program, savedKey fileio.Output
	if s.saveKey != "" {
		if savedKey, err = s.OpenOutput(s.saveKey, "", in.Path); err != nil {
			return err
		}
		defer savedKey.Discard()
	}
	if s.program != "" {
		if program, err = s.OpenOutput(s.program, "", in.Path); err != nil {
			return err
		}
		defer program.Discard()
		s.Program = program
	}
	if s.rescore != "" {
		model, err := modelcmd.LoadModel(ctx, s.rescore)
		if err != nil {
			return err
		}
		s.Rescorer = decipher.NewRescorer(model.Model, kernel.AllThreads())
	}

	ctx, release := console.StopGracefully(ctx)
	defer release()
	if s.lines {
		return s.solveLines(ctx, input, library)
	}
	const longestAligned = 20_000
	s.Align = !s.json && len(input) <= longestAligned
	status := console.NewStatus()
	s.Progress = func(p decipher.Progress) { status.Show(describeProgress(p)) }
	result, err := s.solve(ctx, input, library)
	status.Clear()
	if err != nil {
		return err
	}
	if program != nil {
		if err := program.Commit(); err != nil {
			return err
		}
	}
	if savedKey != nil {
		if err := writeKey(savedKey, result); err != nil {
			return err
		}
	}
	if s.json {
		err = printLimited(result, func(w io.Writer) error { return fileio.WriteJSON(w, result) })
	} else if s.shows(result) {
		err = s.show(result)
	} else {
		fmt.Fprint(os.Stderr, noteLines(result))
	}
	return cmp.Or(err, s.failure(result))
}

// library loads a named language at once, and only once.
func (s *solveFlags) library(ctx context.Context) (decipher.Library, error) {
	if s.Language == "" {
		return LoadLanguage, nil
	}
	named, err := LoadLanguage(ctx, s.Language)
	return func(ctx context.Context, name string) (*ngram.Model, error) {
		if name == s.Language {
			return named, nil
		}
		return LoadLanguage(ctx, name)
	}, err
}

func (s *solveFlags) solve(ctx context.Context, input []byte, library decipher.Library) (*decipher.Result, error) {
	if s.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.timeout)
		defer cancel()
	}
	result, err := decipher.Solve(ctx, input, library, s.Options)
	if note := (decipher.Note{}); errors.As(err, &note) {
		err = errors.New(noteText(note))
	}
	return result, err
}

// ErrUncertain ends the command with exitUncertain.
var ErrUncertain = errors.New("the answer is uncertain")

// shows reports whether the plaintext is printed. The best so far, an exact
// optimum and a list of answers are what was asked for, however they read.
func (s *solveFlags) shows(r *decipher.Result) bool {
	return r.Verdict != decipher.Unreadable || r.TimedOut || s.Exact || s.listed
}

// failure is the error for a result that cannot be trusted.
func (s *solveFlags) failure(r *decipher.Result) error {
	switch {
	case r.Verdict == decipher.Solved:
		return nil
	case r.Verdict == decipher.Uncertain:
		return ErrUncertain
	case s.json || s.shows(r):
		return r.Notes[0]
	}
	return fmt.Errorf("%w; --top 1 shows the best attempt", r.Notes[0])
}

// cipherList is the paragraph of help that names the ciphers.
func cipherList() string {
	const width = 80
	text, column := "Ciphers:", len("Ciphers:")
	for _, name := range puzzle.Ciphers() {
		if column += len(name) + len(" ,"); column > width {
			text, column = text+"\n ", len(name)+len("  ,")
		}
		text += " " + name + ","
	}
	return strings.TrimSuffix(text, ",")
}

func (s *solveFlags) solveLines(ctx context.Context, input []byte, library decipher.Library) error {
	lines, err := text.Decode(input)
	if err != nil {
		return err
	}
	return eachLine(ctx, lines, int(kernel.AllThreads()), s.json, func(_ int, line string) (any, string, error) {
		result, err := s.solve(ctx, []byte(line), library)
		if err != nil {
			return nil, "", err
		}
		if !s.shows(result) {
			return result, "", s.failure(result)
		}
		if result.Verdict == decipher.Unreadable || len(result.Notes) == 0 {
			return result, result.Plaintext, s.failure(result)
		}
		var notes []string
		for _, note := range result.Notes {
			notes = append(notes, noteText(note))
		}
		return result, result.Plaintext, remark{errors.New(strings.Join(notes, "; ")), result.Verdict == decipher.Uncertain}
	})
}

func describeProgress(p decipher.Progress) string {
	if p.Stage == "proving" {
		return fmt.Sprintf("proving: best %.2f, bound %.2f, gap %.2f bits", p.Score, p.Bound, p.Bound-p.Score)
	}
	if p.Cipher != "" {
		return fmt.Sprintf("trying %s (%s)", p.Cipher, p.Language)
	}
	return fmt.Sprintf("%s (%s)", p.Stage, p.Language)
}
