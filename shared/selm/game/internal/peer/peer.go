// Package peer gives tests the data sets of native/tools/peers/classifiers.py, made by the same
// integer formulas, and the answers that scikit-learn gave on them.
package peer

import (
	_ "embed"
	"encoding/json"
	"testing"
)

//go:embed testdata/sklearn.json
var recorded []byte

// Answers is the record that native/tools/peers/classifiers.py writes.
type Answers struct {
	Settings    json.RawMessage // those of the SVM's search
	Cases       []Case
	Information []float64 // of the six features, between the classes of "blur"
}

// A Case is one data set, with each classifier's scores for its queries.
type Case struct {
	Name                     string
	Train, Queries           int
	KNN, LDA, Boost, Network []float64
	// SVM has the scores of some settings, by their place in the search.
	SVM map[int][]float64
	// SVMAccuracies has the cross-validated accuracy of each setting.
	SVMAccuracies []float64
	// Steps has the scores of a small network after a few epochs from a fixed start.
	Steps []float64
}

// Load returns the recorded answers.
func Load(t testing.TB) Answers {
	t.Helper()
	var answers Answers
	if err := json.Unmarshal(recorded, &answers); err != nil || len(answers.Cases) == 0 {
		t.Fatalf("no recorded answers: %v", err)
	}
	return answers
}

// Noise is the state of a generator of bell-shaped integers.
type Noise uint64

// Next returns a number within ±8190, with a standard deviation of about 2365.
func (n *Noise) Next() int {
	sum := -8190
	for range 4 {
		*n = *n*6364136223846793005 + 1442695040888963407
		sum += int(*n >> 52)
	}
	return sum
}

// Data returns the first n rows of a data set, and their labels. Values are
// integers times 2⁻³⁴, so both languages hold them exactly, and are near 1e-7.
func Data(name string, n int) (rows [][]float32, labels []bool) {
	noise := Noise(1)
	for i := range n {
		label := i * 7 % 15 / 8
		var row []float32
		for _, v := range formulas[name](&noise, label) {
			row = append(row, float32(v)*0x1p-34)
		}
		rows, labels = append(rows, row), append(labels, label == 1)
	}
	return rows, labels
}

var formulas = map[string]func(noise *Noise, label int) []int{
	// One class lies around the other. A column is constant, and one is the sum of two.
	"rings": func(noise *Noise, label int) []int {
		x, y := noise.Next()*(1+2*label), noise.Next()*(1+2*label)
		return []int{x, y, 4096, x + y, noise.Next() + 1500*label, 3*noise.Next() + 100_000}
	},
	// There are more columns than rows, and the classes differ in scale and a little in place.
	"wide": func(noise *Noise, label int) []int {
		row := make([]int, 600)
		for j := range row {
			row[j] = noise.Next() * (16 + label)
			if j%40 == 0 {
				row[j] += 30_000 * label
			}
		}
		return row
	},
	// The classes overlap in every summary feature.
	"blur": func(noise *Noise, label int) []int {
		row := make([]int, 24)
		for j := range row {
			row[j] = noise.Next()*(300+90*label) + noise.Next() + 150_000*label
		}
		return row
	},
}
