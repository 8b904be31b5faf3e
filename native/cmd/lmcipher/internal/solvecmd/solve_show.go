package solvecmd

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rivo/uniseg"

	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/shared/decipher"
	"lmcipher/shared/decipher/puzzle"
)

// show prints the answers, and on standard error all that is said about them.
func (s *solveFlags) show(r *decipher.Result) error {
	best := r.Plaintext
	if r.Cells != nil && console.IsTerminal(os.Stdout) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb" {
		best = highlighted(r.Cells)
	}
	err := printLimited(r, func(w io.Writer) error {
		const indent = "\n          "
		if s.Top == 1 || len(r.Alternatives) == 0 && len(best)+len(indent)*(1+strings.Count(best, "\n")) > maxPrinted {
			_, err := fmt.Fprintln(w, best)
			return err
		}
		for i, a := range append([]decipher.Answer{{Plaintext: best, Probability: r.Probability}}, r.Alternatives...) {
			if _, err := fmt.Fprintf(w, "%2d. %3.0f%%  %s\n", i+1, 100*a.Probability, strings.ReplaceAll(a.Plaintext, "\n", indent)); err != nil {
				return err
			}
		}
		return nil
	})
	if err == nil && r.FontKey != "" {
		fmt.Fprintf(os.Stderr, "\n%s", fontRemarks(r))
	} else if err == nil {
		fmt.Fprintf(os.Stderr, "\n%s%s%s", keyTable(r.Key, r.Unsure), ruleLine(r.Rule)+settingLines(r.Settings), remarks(r))
	}
	return err
}

// maxPrinted is the most bytes of standard output that further answers may bring it to.
const maxPrinted = 16 << 20

// printLimited prints what format makes of r, having dropped the answers that do not fit.
func printLimited(r *decipher.Result, format func(io.Writer) error) error {
	var out bytes.Buffer
	for {
		if err := format(&out); err != nil {
			return err
		}
		if out.Len() <= maxPrinted || len(r.Alternatives) == 0 {
			_, err := out.WriteTo(os.Stdout)
			return err
		}
		// The answers are all of about one size.
		r.KeepAnswers(min(len(r.Alternatives), (1+len(r.Alternatives))*(maxPrinted>>10)/(out.Len()>>10)))
		out.Reset()
	}
}

// markStyles has the terminal's style for each mark: yellow and underlined, red and underlined, or italic.
var markStyles = map[string]string{"unsure": "4;33", "unread": "4;31", "digits": "3"}

// highlighted is the plaintext with its marks, for a terminal.
func highlighted(cells []puzzle.Cell) string {
	var text strings.Builder
	for _, cell := range cells {
		if style := markStyles[cell.Mark]; style != "" {
			cell.Plain = "\x1b[" + style + "m" + cell.Plain + "\x1b[0m"
		}
		text.WriteString(cell.Plain)
	}
	return text.String()
}

// keyTable sets the letters under their symbols, with a question mark under the unsure.
func keyTable(key map[string]string, unsure []string) string {
	const width = 80
	symbols := slices.SortedFunc(maps.Keys(key), func(a, b string) int {
		if strings.Trim(a+b, "0123456789") == "" {
			return cmp.Or(len(a)-len(b), strings.Compare(a, b))
		}
		return strings.Compare(a, b)
	})
	var table strings.Builder
	for len(symbols) > 0 {
		rows := [3]string{"cipher ", "plain  ", "unsure "}
		for ; len(symbols) > 0 && uniseg.StringWidth(rows[0]) < width-4; symbols = symbols[1:] {
			cells := [3]string{symbols[0], key[symbols[0]], ""}
			if slices.Contains(unsure, symbols[0]) {
				cells[2] = "?"
			}
			for i, cell := range cells {
				rows[i] += " " + cell + strings.Repeat(" ", max(0, max(1, uniseg.StringWidth(cells[0]))-uniseg.StringWidth(cell)))
			}
		}
		for _, row := range rows {
			if row = strings.TrimRight(row, " "); row != "unsure" {
				table.WriteString(row + "\n")
			}
		}
	}
	return table.String()
}

// labelled is a line that lines up with the key's table.
func labelled(label, format string, args ...any) string {
	return fmt.Sprintf("%-7s %s\n", label, fmt.Sprintf(format, args...))
}

func ruleLine(rule string) string {
	if rule == "" {
		return ""
	}
	return labelled("key", "%s", rule)
}

func readLine(r *decipher.Result) string {
	return labelled("read", "%s; language %s", r.Reading, r.Language)
}

// noteText names the flag that a note points to.
func noteText(note decipher.Note) string {
	if note.Option == "" {
		return note.Text
	}
	return fmt.Sprintf("%s (see --%s)", note.Text, note.Option)
}

func noteLines(r *decipher.Result) (lines string) {
	for i, note := range r.Notes {
		if i > 0 || r.Verdict != decipher.Unreadable { // that one is the command's error
			lines += labelled("note", "%s", noteText(note))
		}
	}
	return lines
}

// settingLines shows the parts of a key that its rule does not spell out.
func settingLines(s *puzzle.Settings) (lines string) {
	if s == nil {
		return ""
	}
	label := "square"
	if len(s.Square) == 0 {
		label = "a to z"
	}
	for _, row := range slices.Concat(s.Square, s.Alphabets) {
		lines, label = lines+labelled(label, "%s", strings.Join(strings.Split(row, ""), " ")), ""
	}
	return lines
}

func remarks(r *decipher.Result) string {
	var lines strings.Builder
	say := func(label, format string, args ...any) { lines.WriteString(labelled(label, format, args...)) }
	lines.WriteString(readLine(r))
	if r.Proof != nil {
		if r.Optimal {
			say("proof", "no key scores above %.3f under the %d-gram model", r.Score, r.Order)
		} else {
			say("proof", "unfinished: this key scores %.3f, and the best at most %.3f bits more", r.Score, r.Gap)
		}
		if r.Variables > 0 {
			say("program", "%d variables, %d constraints", r.Variables, r.Constraints)
		}
	}
	lines.WriteString(noteLines(r))
	for _, stretch := range r.Stretches {
		if stretch.Key != nil {
			fmt.Fprintf(&lines, "\n%s%s%s", labelled("line", "%d", stretch.Line), keyTable(stretch.Key, stretch.Unsure), ruleLine(stretch.Rule))
		}
	}
	return lines.String()
}
