package selmstudy

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/experiment/figure"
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
		c.interval = figure.Interval(steps)
	}
	return c
}

func reportMemorize(f *experiment.Folder, trials []experiment.Trial, perCell int) (string, error) {
	results, err := experiment.Collect[encryption](f, trials)
	if err != nil {
		return "", err
	}
	var cells []cell
	t := figure.Table{{"Model", "Variant", "Domain", "Tokens", "d", "Failed", "Steps", "Norm", "Bits per bit"}}
	for group := range slices.Chunk(results, perCell) {
		c := summarise(group)
		cells = append(cells, c)
		steps := figure.Number("%.1f", c.steps)
		if !math.IsNaN(c.interval) {
			steps += figure.Number(" ± %.1f", c.interval)
		}
		t = append(t, []string{
			safeName(c.Model), c.Variant, c.Domain, figure.OrWord(c.Length, "all"), figure.OrWord(c.Dim, "default"),
			fmt.Sprintf("%d of %d", c.failed, c.trials), steps, figure.Number("%.4g", c.norm), figure.Number("%.4f", c.density),
		})
	}
	report := "# Steps to memorise\n\n" + t.String() + `
Steps (mean and 95% interval), the norm of θ, and bits of message per bit of ciphertext
are of the trials that succeeded. Where some failed, the true mean of steps is higher.
For sealed, d and steps are for each chunk of the message.
`
	if err := f.WriteLines("results.jsonl", trials); err != nil {
		return "", err
	}
	if err := f.WriteChart("steps.svg", stepsChart(cells)); err != nil {
		return "", err
	}
	return report, f.Write("report.md", []byte(report))
}

// stepsChart draws steps against the dimension, or against the length if only that varies.
func stepsChart(cells []cell) figure.Chart {
	varies := func(of func(cell) string) bool {
		return slices.ContainsFunc(cells, func(c cell) bool { return of(c) != of(cells[0]) })
	}
	dim, length := func(c cell) string { return figure.OrWord(c.Dim, "default") }, func(c cell) string { return figure.OrWord(c.Length, "all") }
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
	points := make([]figure.Point, len(cells))
	for i, c := range cells {
		points[i] = figure.Point{Series: name(c, true), X: x(c), Y: c.steps, Interval: c.interval}
		if c.failed > 0 {
			points[i].Note = fmt.Sprintf("%d of %d failed", c.failed, c.trials)
		}
	}
	return figure.LineChart(name(cells[0], false), label, "steps to memorise", points)
}
