package main

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/ngram"
	"lmcipher/shared/text"
)

func init() {
	register("readText", readText)
	register("readPuzzle", readPuzzle)
	register("readWithoutHeadings", readWithoutHeadings)
	register("letterShares", letterShares)
}

// readText decodes a file for the text box. One with control characters may be a PDF's garbled text, in which every character counts.
func readText(c *call, _ struct{}) (string, error) {
	const shortestGarbled = 20 // bytes
	clean, err := puzzle.Clean(c.data)
	if err != nil && len(c.data) >= shortestGarbled && !errors.Is(err, puzzle.ErrEmpty) {
		return text.DecodeWithNULs(c.data)
	}
	return clean, err
}

// maxCells is how many cells of a puzzle the page draws. Each is a button, and more make typing slow.
const maxCells = 2500

// A layout is a puzzle cut up for drawing.
type layout struct {
	Cells []puzzle.Cell `json:"cells"`
	// Cut is true if Cells holds only the first maxCells of the puzzle.
	Cut bool `json:"cut"`
	// Symbols are those of the whole puzzle, the commonest first.
	Symbols []symbol `json:"symbols"`
	Reading string   `json:"reading"`
	// Spaced says that the puzzle shows its word breaks.
	Spaced bool `json:"spaced"`
	// Letters is the plaintext's alphabet.
	Letters string `json:"letters"`
}

// A symbol is one of the puzzle's symbols, with how often it occurs.
type symbol struct {
	Name string `json:"name"`
	// Text is the symbol as the puzzle writes it, such as 07 for 7. A hint must write it that way too.
	Text  string `json:"text"`
	Count int    `json:"count"`
	// Given is the letter that the hints settle, if they do.
	Given string `json:"given,omitempty"`
}

func newLayout(cells []puzzle.Cell, reading string, spaced bool, alphabet *ngram.Alphabet) layout {
	l := layout{Cells: append([]puzzle.Cell{}, cells[:min(len(cells), maxCells)]...), Symbols: []symbol{}, Cut: len(cells) > maxCells, Reading: reading, Spaced: spaced, Letters: alphabet.String()}
	places := map[string]int{}
	for _, cell := range cells {
		if cell.Symbol == "" {
			continue
		}
		if _, ok := places[cell.Symbol]; !ok {
			places[cell.Symbol] = len(l.Symbols)
			l.Symbols = append(l.Symbols, symbol{Name: cell.Symbol, Text: cell.Text})
		}
		l.Symbols[places[cell.Symbol]].Count++
	}
	slices.SortStableFunc(l.Symbols, func(a, b symbol) int { return cmp.Compare(b.Count, a.Count) })
	return l
}

// readPuzzle lays out the likeliest reading of the whole text, unsolved. Unless a
// language other than English is named it needs no model, so it answers at once.
func readPuzzle(c *call, a solveArgs) (layout, error) {
	text, err := puzzle.Clean([]byte(a.Text))
	if err != nil {
		return layout{}, err
	}
	return c.layOut(a, text, 0, len(text))
}

// readWithoutHeadings is like readPuzzle, but text before and after the cipher that is
// not enciphered has no symbols. Telling the two apart may need a language's model.
func readWithoutHeadings(c *call, a solveArgs) (layout, error) {
	text, err := puzzle.Clean([]byte(a.Text))
	if err != nil {
		return layout{}, err
	}
	library := func(_ context.Context, language string) (*ngram.Model, error) { return c.model(language) }
	start, end, err := decipher.Locate(context.Background(), text, library, a.Language)
	if err != nil {
		return layout{}, err
	}
	return c.layOut(a, text, start, end)
}

// layOut cuts whole[start:end] into symbols, and leaves the rest of the text as it is.
func (c *call) layOut(a solveArgs, whole string, start, end int) (layout, error) {
	text := whole[start:end]
	alphabet, err := c.alphabet(a.Language, text)
	if err != nil {
		return layout{}, err
	}
	preview, err := decipher.Preview(text, alphabet, decipher.Options{Hints: a.Hints, NoSelf: a.NoSelf, Homophonic: a.Homophonic})
	if err != nil {
		return layout{}, err
	}
	asItIs := func(text string) []puzzle.Cell { return []puzzle.Cell{{Text: text, Plain: text, Mark: "clear"}} }
	l := newLayout(slices.Concat(asItIs(whole[:start]), preview.Cells, asItIs(whole[end:])), preview.Reading, preview.Spaced, alphabet)
	for i, s := range l.Symbols {
		l.Symbols[i].Given = preview.Key[s.Name]
	}
	return l, nil
}

// spanishLetters is the only alphabet of the site's languages that is not English's.
const spanishLetters = "abcdefghijklmnñopqrstuvwxyz"

// alphabet returns the letters of a language. It downloads no model for English, nor for a text whose ñ shows it to be Spanish.
func (c *call) alphabet(language, text string) (*ngram.Alphabet, error) {
	switch {
	case language == "" && strings.ContainsAny(text, "ñÑ"):
		return ngram.NewAlphabet(spanishLetters)
	case language == "" || language == "en":
		return ngram.NewAlphabet(ngram.Latin)
	}
	model, err := c.model(language)
	if err != nil {
		return nil, err
	}
	return model.Alphabet, nil
}

// letterShares returns how much of a language's text each letter makes up.
func letterShares(c *call, language string) (map[string]float64, error) {
	model, err := c.model(language)
	if err != nil {
		return nil, err
	}
	shares := map[string]float64{}
	for letter, p := range model.Letters(false).Next(nil) {
		shares[string(model.Alphabet.Rune(uint8(letter)))] = p
	}
	return shares, nil
}
