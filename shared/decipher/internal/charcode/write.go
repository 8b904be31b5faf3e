package charcode

import (
	"cmp"
	"strings"

	"lmcipher/shared/decipher/internal/charcode/typography"
	"lmcipher/shared/decipher/internal/read"
	"lmcipher/shared/decipher/internal/stretch"
)

// A writer turns pieces into the plaintext, and counts what is in doubt.
type writer struct {
	*Result
	search *search
	plain  strings.Builder
	lines  int
	// rivalled is from rivalledDigits.
	rivalled []bool
	// examples has, for each font, the offset in the plaintext at which each symbol is first used.
	examples [unread + 1]examples
}

func (w *writer) write(p piece, typed *strings.Builder) {
	f, symbols := w.search.fonts[0], w.search.symbols
	if p.reader != unread {
		f = w.search.fonts[p.reader]
	}
	at := p.start - 1
	for i, c := range p.cells {
		out := read.Cell{Text: symbols[c.symbol].name, Plain: symbols[c.symbol].shown()}
		switch {
		case p.reader == unread:
		case f.clear && !symbols[c.symbol].suspect:
			out.Mark = stretch.Clear
		case c.origin == asLayout:
			out.Plain = layoutText(p.cells, i, out.Plain)
		default:
			w.translate(f, c, &out)
			w.examples[p.reader].note(c.symbol, &w.plain)
		}
		if c.extra {
			out.Text = ""
		} else if at++; p.owner == unread {
			w.Unread++
		} else if w.rivalled[at] && out.Mark != Unsure {
			out.Mark, w.Unsure, w.RivalledDigits = Unsure, w.Unsure+1, w.RivalledDigits+1
		}
		if p.owner == unread {
			out.Mark = stretch.Unread
		}
		typed.WriteString(out.Text)
		w.plain.WriteString(out.Plain)
		if out.Plain == "\n" {
			w.lines++
		}
		if w.search.Cells {
			w.Cells = append(w.Cells, out)
		}
	}
}

// layoutText returns the text of the i'th cell, which is white space. A blank beside the font's own space is dropped.
func layoutText(cells []cell, i int, typed string) string {
	c := cells[i]
	switch {
	case c.glyph == typography.Break && c.symbol == carriageReturn:
		return "\n"
	case c.glyph == typography.Break || c.symbol == tab:
		return typed
	case i > 0 && cells[i-1].glyph == typography.Space, i+1 < len(cells) && cells[i+1].glyph == typography.Space:
		return ""
	case c.symbol == newline && i > 0 && (cells[i-1].glyph == typography.Blank || cells[i-1].glyph == typography.Break):
		return ""
	}
	return " "
}

// translate fills in a cell that is no layout.
func (w *writer) translate(f *font, c cell, out *read.Cell) {
	if c.symbol == pageBreak {
		c.symbol = formFeed
	}
	text := f.textOf(c.symbol)
	switch {
	case c.glyph == typography.Invisible:
		out.Plain = ""
		return
	case c.glyph == typography.Other && text == "":
		if !f.clear {
			out.Plain = typography.Other.String()
		}
		w.Unknown++
	case c.origin == guessed:
		if out.Plain = c.glyph.String(); c.glyph.Kind() == typography.Mark {
			w.HiddenMarks++
		} else {
			w.HiddenLetters++
		}
	default:
		if out.Plain, out.Symbol = cmp.Or(text, c.glyph.String()), out.Text; !f.unsure[c.symbol] {
			return
		}
		if c.glyph.Kind() == typography.Digit {
			w.UnsureDigits++
		}
	}
	out.Mark = Unsure
	w.Unsure++
}
