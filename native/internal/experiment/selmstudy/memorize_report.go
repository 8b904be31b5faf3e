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
	// Of all the trials: the mean tokens, and the cross-entropy in bits a byte.
	tokens, crossEntropy float64
}

func summarise(trials []encryption) cell {
	c := cell{encryption: trials[0], trials: len(trials), interval: math.NaN()}
	var steps, norms []float64
	var message, ciphertext, allBytes int
	for _, e := range trials {
		c.tokens += float64(e.Tokens) / float64(len(trials))
		c.crossEntropy, allBytes = c.crossEntropy+e.CrossEntropy, allBytes+e.MessageBytes
		if !e.Memorised {
			c.failed++
			continue
		}
		steps = append(steps, e.stepsPerChunk())
		norms = append(norms, e.Norm)
		message, ciphertext = message+e.MessageBytes, ciphertext+e.CiphertextBytes
	}
	c.steps, c.norm, c.density = stat.Mean(steps, nil), stat.Mean(norms, nil), float64(message)/float64(ciphertext)
	c.crossEntropy /= float64(allBytes)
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
	t := figure.Table{{"Model", "Variant", "Domain", "Length", "d", "Failed", "Steps a chunk", "Norm", "Message ÷ ciphertext", "Tokens", "Cross-entropy", "Bits a byte"}}
	for group := range slices.Chunk(results, perCell) {
		c := summarise(group)
		cells = append(cells, c)
		steps := figure.Number("%.1f", c.steps)
		if !math.IsNaN(c.interval) {
			steps += figure.Number(" ± %.1f", c.interval)
		}
		t = append(t, []string{
			safeName(c.Model), labelOf(c.Variant, c.Set), c.Domain, figure.OrWord(c.Length, "all"), figure.OrWord(c.Dim, "default"),
			fmt.Sprintf("%d of %d", c.failed, c.trials), steps, figure.Number("%.4g", c.norm), figure.Number("%.4f", c.density),
			fmt.Sprintf("%.0f", c.tokens), figure.Number("%.2f", c.crossEntropy), figure.Number("%.2f", 8/c.density),
		})
	}
	report := "# Steps to memorise\n\n" + t.String() + `
Steps (mean and 95% interval), the norm of θ, the ratio of the two sizes, and
bits of ciphertext a byte of message are of the trials that succeeded. Where some failed,
the true mean of steps is higher. Cross-entropy is the untuned model's, in bits a byte.
d is for each chunk; the paper's variants have one chunk.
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
		func(c cell) string { return safeName(c.Model) }, func(c cell) string { return labelOf(c.Variant, c.Set) }, func(c cell) string { return c.Domain },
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
