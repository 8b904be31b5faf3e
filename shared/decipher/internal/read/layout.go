package read

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"lmcipher/shared/ngram"
)

// A Cell is a piece of the input, and what it becomes. It converts to the public
// puzzle.Cell, which describes the fields.
type Cell struct{ Text, Symbol, Plain, Mark string }

// Cells cuts up the input, and deciphers it with key, which has a letter for each
// symbol. For a puzzle without word breaks, breaks has what to put before each
// entry of Text: a space, an apostrophe or 0. It may be nil.
func (r *Reading) Cells(key []uint8, breaks []byte) iter.Seq[Cell] {
	var cases [2][]string
	for letter := range r.alphabet.Space() {
		lower := r.alphabet.Rune(letter)
		cases[0], cases[1] = append(cases[0], string(lower)), append(cases[1], string(ngram.Capital(lower)))
	}
	keepCase := !r.style.cased && (r.style.kind <= anyLetters || r.style.kind == words)
	return func(yield func(Cell) bool) {
		last, afterBreak := int32(0), false
		for i, entry := range r.Text {
			s := r.spans[i]
			if s.start == s.end {
				afterBreak = afterBreak || !IsLetter(entry)
				continue
			}
			between := Cell{Text: r.source[last:s.start]}
			if between.Text != "" {
				between.Plain = r.gap(between.Text, afterBreak)
				if breaks != nil && last > 0 && between.Plain != "" && unicode.IsDigit(rune(between.Plain[0])) {
					between.Plain = " " + between.Plain
				}
				if !yield(between) {
					return
				}
			}
			if breaks != nil && breaks[i] != 0 && !needsNoSpace(between.Plain) && !yield(Cell{Plain: string(breaks[i])}) {
				return
			}
			cell := Cell{Text: r.source[s.start:s.end]}
			switch c, _ := utf8.DecodeRuneInString(cell.Text); {
			case entry == Break:
				cell.Plain = " "
			case entry < 0:
				cell.Plain = cell.Text
			case keepCase && unicode.IsUpper(c) && (r.style.kind != words || len(cell.Text) == 1):
				cell.Symbol, cell.Plain = r.Symbols[entry].Name, cases[1][key[entry]]
			default:
				cell.Symbol, cell.Plain = r.Symbols[entry].Name, cases[0][key[entry]]
			}
			last, afterBreak = s.end, false
			if !yield(cell) {
				return
			}
		}
		if gap := r.source[last:]; gap != "" {
			yield(Cell{Text: gap, Plain: r.gap(gap, false)})
		}
	}
}

// gap returns what is kept of the text between two symbols.
func (r *Reading) gap(text string, afterBreak bool) string {
	if r.style.kind < numbers {
		if r.style.spacing == unspaced {
			return strings.Join(strings.Fields(text), "")
		}
		return text
	}
	if text == r.letterSeparator {
		return ""
	} else if text == r.wordSeparator && afterBreak && r.Spaced && r.style.spaceSymbol == "" {
		return " "
	}
	kept := strings.TrimFunc(text, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune("/|-"+r.letterSeparator, c) })
	switch {
	case !afterBreak || !r.Spaced:
		return kept
	case strings.Contains(text, "\n") && !strings.Contains(kept, "\n"):
		return kept + "\n"
	case kept != "" && (!strings.Contains(text, " ") || strings.Contains(kept, " ") || kept == "{" || kept == "_"):
		return kept
	case kept != "" && text[0] == ' ' && text[len(text)-1] != ' ':
		return " " + kept
	}
	return kept + " "
}

// needsNoSpace reports whether what stands between two words needs no space after it.
func needsNoSpace(text string) bool {
	return text != "" && !strings.ContainsAny(text[len(text)-1:], ".,;:!?0123456789")
}
