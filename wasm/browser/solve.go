package main

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

func init() { registerWithProgress("solve", solve) }

// ownModelName names the model whose file came with the call.
const ownModelName = "file"

// model returns a language's model, or the user's own. An empty language is English.
func (c *call) model(language string) (*ngram.Model, error) {
	if language == ownModelName {
		return ngram.Load(c.data)
	}
	return c.language(cmp.Or(language, "en"))
}

// solveArgs is a puzzle and its options. Those without a comment are as in decipher.Options.
type solveArgs struct {
	Text       string   `json:"text"`
	Language   string   `json:"language,omitempty"`
	Cipher     string   `json:"cipher,omitempty"`
	FontKey    string   `json:"fontKey,omitempty"`
	Alphabet   string   `json:"alphabet,omitempty"`
	Hints      []string `json:"hints,omitempty"`
	Cribs      []string `json:"cribs,omitempty"`
	NoSelf     bool     `json:"noSelf,omitempty"`
	Homophonic bool     `json:"homophonic,omitempty"`
	Exact      bool     `json:"exact,omitempty"`
	Top        int      `json:"top,omitempty"`
	Order      int      `json:"order,omitempty"`
	// Timeout is in seconds, and zero is none.
	Timeout float64 `json:"timeout,omitempty"`
	// Program asks for the integer program, as the solution's bulk data.
	Program bool `json:"program,omitempty"`
}

func (a solveArgs) options() decipher.Options {
	return decipher.Options{
		Language: a.Language, Hints: a.Hints, Cribs: a.Cribs, NoSelf: a.NoSelf, Homophonic: a.Homophonic,
		Cipher: a.Cipher, FontKey: a.FontKey, Alphabet: a.Alphabet, Top: a.Top, Exact: a.Exact, Order: a.Order,
	}
}

type solution struct {
	// bulk is the integer program, if it was asked for.
	bulk
	// Result is what the command line prints as JSON.
	Result  *decipher.Result `json:"result"`
	Layout  layout           `json:"layout"`
	Seconds float64          `json:"seconds"`
	// Untried lists the languages that the solver wanted to try, but whose models could not be fetched.
	Untried []string `json:"untried,omitempty"`
}

// maxProgramBytes keeps an integer program from using up the worker's memory. At order 3 one takes 2 MB a letter.
const maxProgramBytes = 64_000_000

// A programFile collects an integer program in memory.
type programFile struct{ text []byte }

func (f *programFile) Write(p []byte) (int, error) {
	if len(f.text)+len(p) > maxProgramBytes {
		return 0, errors.New("the integer program is over this page's limit of 64 MB; choose a lower order, or use the command line")
	}
	f.text = append(f.text, p...)
	return len(p), nil
}

func solve(c *call, a solveArgs, report func(decipher.Progress)) (solution, error) {
	options := a.options()
	options.Align, options.Progress = true, report
	var program programFile
	if a.Program {
		options.Program = &program
	}
	s, err := c.search([]byte(a.Text), options, a.Timeout)
	if err != nil {
		return solution{}, a.withRemedy(err)
	}
	r := s.result
	if r.FontKey != "" {
		r.Cells = byMark(r.Cells)
	}
	layout := newLayout(r.Cells, r.Reading, r.Spaced, s.models[r.Language].Alphabet)
	r.Cells = nil
	return solution{bulk{program.text}, r, layout, s.seconds, s.untried}, nil
}

// withRemedy adds to a failed search's error which of the page's options may help.
func (a solveArgs) withRemedy(err error) error {
	note, _ := errors.AsType[decipher.Note](err)
	switch {
	case note.Option == "homophonic":
		return fmt.Errorf("%w; try “A letter may have several symbols”, under Options", err)
	case note.Option == "" && a.FontKey != "" && errorCode(err) == "input":
		// The key stays in its field for further pages, and is easily forgotten there.
		return fmt.Errorf("%w; correct or clear “Key to garbled text”, under Options", err)
	}
	return err
}

// byMark joins the plaintext of neighbouring cells that have the same mark. The page draws repaired text as text, not on the board.
func byMark(cells []puzzle.Cell) (joined []puzzle.Cell) {
	var plain strings.Builder
	for i, cell := range cells {
		if plain.WriteString(cell.Plain); i+1 == len(cells) || cells[i+1].Mark != cell.Mark {
			joined = append(joined, puzzle.Cell{Plain: plain.String(), Mark: cell.Mark})
			plain.Reset()
		}
	}
	return joined
}
