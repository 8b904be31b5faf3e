package decipherstudy

import (
	"encoding/json"
	"math"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/experiment/figure"
)

// rounded keeps a summary short, and the same where the last digits of a logarithm differ.
func rounded(x float64) float64 { return math.Round(x*1e5) / 1e5 }

// writeStudy saves all that a study of decipherment gives.
func writeStudy(f *experiment.Folder, trials []experiment.Trial, summary any, report, plot string, c figure.Chart) error {
	data, err := json.MarshalIndent(summary, "", " ")
	if err != nil {
		return err
	}
	if err := f.WriteLines("results.jsonl", trials); err != nil {
		return err
	}
	if err := f.Write("summary.json", append(data, '\n')); err != nil {
		return err
	}
	if err := f.WriteChart(plot, c); err != nil {
		return err
	}
	return f.Write("report.md", []byte(report))
}
