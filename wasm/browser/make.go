package main

import (
	"crypto/sha256"
	"math/rand/v2"
	"strings"

	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
)

func init() { register("makePuzzle", makePuzzle) }

type makeArgs struct {
	Text     string `json:"text"`
	Language string `json:"language"`
	// Cipher, Alphabet, Keyword and Groups are those of puzzle.Recipe.
	Cipher   string `json:"cipher,omitempty"`
	Alphabet string `json:"alphabet"`
	Keyword  string `json:"keyword"`
	Groups   bool   `json:"groups"`
	// Seed and Text together choose the key, so the same arguments always give the same puzzle.
	Seed string `json:"seed"`
}

// An exercise is a puzzle that the site made, with its true answer.
type exercise struct {
	Answer *puzzle.Puzzle `json:"answer"`
	Layout layout         `json:"layout"`
	// Token is the key in the form that a link carries. The call openToken reads it.
	Token string `json:"token"`
}

func makePuzzle(c *call, a makeArgs) (exercise, error) {
	text, err := puzzle.Clean([]byte(a.Text))
	if err != nil {
		return exercise{}, err
	}
	model, err := c.model(a.Language)
	if err != nil {
		return exercise{}, err
	}
	random := rand.New(rand.NewChaCha8(sha256.Sum256([]byte(a.Seed + "\n" + text))))
	made, err := puzzle.Make(text, model, puzzle.Recipe{Cipher: a.Cipher, Alphabet: a.Alphabet, Keyword: a.Keyword, Groups: a.Groups}, random)
	if err != nil {
		return exercise{}, err
	}
	// Only a simple substitution can be solved by hand, so only that needs its symbols and a token.
	if made.Cipher != "substitution" {
		return exercise{Answer: made, Layout: newLayout(nil, "", !a.Groups, model.Alphabet)}, nil
	}
	token, err := newToken(made, model.Alphabet, a.Groups)
	return exercise{made, newLayout(cellsByKey(made, a.Groups), "letters", !a.Groups, model.Alphabet), token}, err
}

// cellsByKey cuts up and deciphers a puzzle whose key is known. The solver's
// reading would not do: it is a guess, which may take short words for symbols.
func cellsByKey(p *puzzle.Puzzle, groups bool) (cells []puzzle.Cell) {
	for _, r := range p.Ciphertext {
		cell, name := puzzle.Cell{Text: string(r)}, string(ngram.Capital(r))
		if letter := p.Key[name]; letter != "" {
			cell.Symbol, cell.Plain = name, letter
			if cell.Text == name {
				cell.Plain = strings.Map(ngram.Capital, letter)
			}
		} else if r != ' ' || !groups {
			cell.Plain = cell.Text
		}
		cells = append(cells, cell)
	}
	return cells
}
