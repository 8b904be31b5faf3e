package main

import (
	"slices"
	"strings"
	"testing"
)

func TestACommonLetterIsNotTakenForTheSpace(t *testing.T) {
	// "We never went there before the seven elves were here", in ROT13.
	l, _ := ask[layout](t, new(testHost), "readPuzzle", solveArgs{Text: "JRARI REJRA GGURE RORSB ERGUR FRIRA RYIRF JRERU RER"}, nil)
	if l.Symbols[0].Name != "R" || l.Reading != "letters, without word breaks" {
		t.Errorf("read as %s, with the symbols %v", l.Reading, l.Symbols)
	}
}

func TestASpanishPuzzleHasItsOwnAlphabet(t *testing.T) {
	h := new(testHost)
	l, _ := ask[layout](t, h, "readPuzzle", solveArgs{Text: "ZW UMNYOU SYAWU ÑNY OU CUAWYFAWU"}, nil)
	if !slices.ContainsFunc(l.Symbols, func(s symbol) bool { return s.Name == "Ñ" }) || h.languages != nil {
		t.Errorf("the symbols are %v, and it loaded %v", l.Symbols, h.languages)
	}
	named, _ := ask[layout](t, h, "readPuzzle", solveArgs{Text: "ZW", Language: "es"}, nil)
	if l.Letters != named.Letters {
		t.Errorf("the letters are %s, and the model's are %s", l.Letters, named.Letters)
	}
}

func TestHeadingsAreNoSymbols(t *testing.T) {
	const letters, numbers = "Gur pbssrr vf va gur oyhr gva, oruvaq gur sybhe", "20 8 5 / 3 15 6 6 5 5 / 9 19 / 9 14 / 20 8 5 / 20 9 14"
	for _, c := range []struct{ before, cipher, after string }{
		{"Puzzle of the week\n\n", letters, ""},
		{"Can you read this message? ", letters, "\nSend your answers to the editor."},
		{"Here is the puzzle for today:\n", numbers, ""},
		{"", letters + ".\n" + letters, ""},
	} {
		text := c.before + c.cipher + c.after
		got, _ := ask[layout](t, new(testHost), "readWithoutHeadings", solveArgs{Text: text}, nil)
		want, _ := ask[layout](t, new(testHost), "readPuzzle", solveArgs{Text: c.cipher}, nil)
		if !slices.Equal(got.Symbols, want.Symbols) {
			t.Errorf("the symbols of %q are %v, want %v", text, got.Symbols, want.Symbols)
		}
		var shown strings.Builder
		for _, cell := range got.Cells {
			shown.WriteString(cell.Text)
		}
		if shown.String() != text {
			t.Errorf("the cells of %q spell %q", text, shown.String())
		}
	}
}
