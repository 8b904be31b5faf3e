package figure

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A Table is rows of cells, the first its heading.
type Table [][]string

// String gives Markdown that is also aligned for a terminal.
func (t Table) String() string {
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

// Number shows a dash for a figure that there is nothing to compute from.
func Number(format string, x float64) string {
	if math.IsNaN(x) {
		return "–"
	}
	return fmt.Sprintf(format, x)
}

// Interval returns the half-width of Student's 95% interval for the mean of two or more values.
func Interval(values []float64) float64 {
	n := float64(len(values))
	return distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(stat.StdDev(values, nil), n)
}

// OrWord shows n, or word in place of 0.
func OrWord(n int, word string) string {
	if n == 0 {
		return word
	}
	return strconv.Itoa(n)
}
