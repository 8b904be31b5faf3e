package experiment

import (
	"fmt"
	"math"
	"strings"
	"unicode/utf8"
)

// A table is rows of cells, the first its heading.
type table [][]string

// String gives Markdown that is also aligned for a terminal.
func (t table) String() string {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, text := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(text))
		}
	}
	var s strings.Builder
	for r, row := range t {
		for i, text := range row {
			fmt.Fprintf(&s, "| %-*s ", widths[i], text)
		}
		s.WriteString("|\n")
		if r == 0 {
			for _, width := range widths {
				s.WriteString("|" + strings.Repeat("-", width+2))
			}
			s.WriteString("|\n")
		}
	}
	return s.String()
}

// number shows a dash for a figure that there is nothing to compute from.
func number(format string, x float64) string {
	if math.IsNaN(x) {
		return "–"
	}
	return fmt.Sprintf(format, x)
}
