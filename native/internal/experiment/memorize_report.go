package experiment

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// A cell sums up the trials that differ only in message and key.
type cell struct {
	encryption
	trials, failed int
	// Of the successes alone: the mean steps, the half-width of their 95%
	// interval, the mean norm, and message bits for each ciphertext bit.
	steps, interval, norm, density float64
}

func summarise(trials []encryption) cell {
	c := cell{encryption: trials[0], trials: len(trials), interval: math.NaN()}
	var steps, norms []float64
	var message, ciphertext int
	for _, e := range trials {
		if !e.Memorised {
			c.failed++
			continue
		}
		steps = append(steps, float64(e.Steps)/float64(max(e.Chunks, 1)))
		norms = append(norms, e.Norm)
		message, ciphertext = message+e.MessageBytes, ciphertext+e.CiphertextBytes
	}
	c.steps, c.norm, c.density = stat.Mean(steps, nil), stat.Mean(norms, nil), float64(message)/float64(ciphertext)
	if len(steps) > 1 {
		c.interval = interval(steps)
	}
	return c
}

// interval returns the half-width of Student's 95% interval for the mean of two or more values.
func interval(values []float64) float64 {
	n := float64(len(values))
	return distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(0.975) * stat.StdErr(stat.StdDev(values, nil), n)
}

func orWord(n int, word string) string {
	if n == 0 {
		return word
	}
	return strconv.Itoa(n)
}

func reportMemorize(f *folder, trials []trial, perCell int) (string, error) {
	results, err := collect[encryption](f, trials)
	if err != nil {
		return "", err
	}
	var cells []cell
	t := table{{"Model", "Variant", "Domain", "Tokens", "d", "Failed", "Steps", "Norm", "Bits per bit"}}
	for group := range slices.Chunk(results, perCell) {
		c := summarise(group)
		cells = append(cells, c)
		steps := number("%.1f", c.steps)
		if !math.IsNaN(c.interval) {
			steps += number(" ± %.1f", c.interval)
		}
		t = append(t, []string{
			safeName(c.Model), c.Variant, c.Domain, orWord(c.Length, "all"), orWord(c.Dim, "default"),
			fmt.Sprintf("%d of %d", c.failed, c.trials), steps, number("%.4g", c.norm), number("%.4f", c.density),
		})
	}
	report := "# Steps to memorise\n\n" + t.String() + `
Steps (mean and 95% interval), the norm of θ, and bits of message per bit of ciphertext
are of the trials that succeeded. Where some failed, the true mean of steps is higher.
For sealed, d and steps are for each chunk of the message.
`
	if err := f.writeLines("results.jsonl", trials); err != nil {
		return "", err
	}
	if err := f.writePlot("steps.svg", stepsChart(cells)); err != nil {
		return "", err
	}
	return report, f.write("report.md", []byte(report))
}

// stepsChart draws steps against the dimension, or against the length if only that varies.
func stepsChart(cells []cell) chart {
	varies := func(of func(cell) string) bool {
		return slices.ContainsFunc(cells, func(c cell) bool { return of(c) != of(cells[0]) })
	}
	dim, length := func(c cell) string { return orWord(c.Dim, "default") }, func(c cell) string { return orWord(c.Length, "all") }
	parts := []func(cell) string{
		func(c cell) string { return safeName(c.Model) }, func(c cell) string { return c.Variant }, func(c cell) string { return c.Domain },
	}
	x, label := dim, "dimension d"
	if varies(length) && !varies(dim) {
		x, label = length, "tokens"
	} else {
		parts = append(parts, func(c cell) string { return length(c) + " tokens" })
	}
	name := func(c cell, varying bool) string {
		var words []string
		for _, part := range parts {
			if varies(part) == varying {
				words = append(words, part(c))
			}
		}
		return strings.Join(words, ", ")
	}
	points := make([]point, len(cells))
	for i, c := range cells {
		points[i] = point{series: name(c, true), x: x(c), y: c.steps, interval: c.interval}
		if c.failed > 0 {
			points[i].note = fmt.Sprintf("%d of %d failed", c.failed, c.trials)
		}
	}
	return lineChart(name(cells[0], false), label, "steps to memorise", points)
}
