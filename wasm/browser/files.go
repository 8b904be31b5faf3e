package main

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"

	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
)

// The npm package's solve and puzzle. They take a file's bytes, and give what the command line prints as JSON.
func init() {
	registerWithProgress("solveFile", solveFile)
	register("puzzleFromFile", puzzleFromFile)
}

// takeText returns the first n bytes of c.data, and leaves the rest, which is the user's own model if there is one.
func (c *call) takeText(n int) (text []byte) {
	text, c.data = c.data[:n], c.data[n:]
	return text
}

type solveFileArgs struct {
	Options   solveArgs `json:"options"`
	TextBytes int       `json:"textBytes"`
}

// packageOptions has the package's name for each option that the command line names otherwise.
var packageOptions = map[string]string{"timeout": "timeoutMs"}

func solveFile(c *call, a solveFileArgs, report func(decipher.Progress)) (*decipher.Result, error) {
	options := a.Options.options()
	if err := options.Check(); err != nil {
		return nil, badArgument(err)
	}
	options.Progress = report
	s, err := c.search(c.takeText(a.TextBytes), options, a.Options.Timeout)
	if note, ok := errors.AsType[decipher.Note](err); ok && note.Option != "" {
		return nil, fmt.Errorf("%w; try the option %s", err, cmp.Or(packageOptions[note.Option], note.Option))
	}
	// The answer might have been in a language whose model is missing.
	if err == nil && s.result.Verdict != decipher.Solved {
		err = s.loadErr
	}
	return s.result, err
}

type puzzleFileArgs struct {
	TextBytes int    `json:"textBytes"`
	Language  string `json:"language,omitempty"`
	// Cipher, Alphabet, Keyword and Groups are those of puzzle.Recipe.
	Cipher   string `json:"cipher,omitempty"`
	Alphabet string `json:"alphabet,omitempty"`
	Keyword  string `json:"keyword,omitempty"`
	Groups   bool   `json:"groups,omitempty"`
	// Seed is nil for a new puzzle each time.
	Seed *uint64 `json:"seed,omitempty"`
}

func puzzleFromFile(c *call, a puzzleFileArgs) (*puzzle.Puzzle, error) {
	if err := (decipher.Options{Cipher: a.Cipher}).Check(); err != nil {
		return nil, badArgument(err)
	}
	if a.Keyword != "" && (a.Cipher == "" || a.Cipher == "substitution") && !strings.HasPrefix(a.Alphabet, "k") {
		return nil, badArgument(errors.New("a keyword needs the alphabet k1, k2 or k3, or a cipher that has one"))
	}
	text, err := puzzle.Clean(c.takeText(a.TextBytes))
	if err != nil {
		return nil, err
	}
	model, err := c.model(a.Language)
	if err != nil {
		return nil, err
	}
	random := newRandom()
	if a.Seed != nil { // the command line makes the same generator for the first line of its input
		random = rand.New(rand.NewPCG(rand.NewPCG(*a.Seed, 0).Uint64(), 1))
	}
	return puzzle.Make(text, model, puzzle.Recipe{Cipher: a.Cipher, Alphabet: a.Alphabet, Keyword: a.Keyword, Groups: a.Groups}, random)
}
