package experiment

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"
)

// A score sums up one search at one length.
type score struct {
	Length int `json:"length"`
	// Error is the mean share of letters wrong, and Interval the half-width of its 95% interval.
	Error    float64 `json:"error"`
	Interval float64 `json:"interval"`
	// These count ciphers, and the first three add up to all.
	Right        int `json:"right"`
	ModelErrors  int `json:"modelErrors"`
	SearchErrors int `json:"searchErrors"`
	Proved       int `json:"proved"`
	TimedOut     int `json:"timedOut"`

	MedianSeconds float64 `json:"medianSeconds"`
	WorstSeconds  float64 `json:"worstSeconds"`
}

type searchScores struct {
	Search string  `json:"search"`
	Points []score `json:"points"`
}

// rounded keeps a summary short, and the same where the last digits of a logarithm differ.
func rounded(x float64) float64 { return math.Round(x*1e5) / 1e5 }

func scoreOf(attempts []attempt) score {
	s := score{Length: attempts[0].Length}
	var shares, seconds []float64
	for _, a := range attempts {
		shares = append(shares, float64(a.Wrong)/float64(a.Letters))
		seconds = append(seconds, a.Seconds)
		switch {
		case a.Wrong == 0:
			s.Right++
		case a.searchError():
			s.SearchErrors++
		default:
			s.ModelErrors++
		}
		if a.Optimal {
			s.Proved++
		} else if a.TimedOut {
			s.TimedOut++
		}
	}
	s.Error = rounded(stat.Mean(shares, nil))
	if len(shares) > 1 {
		s.Interval = rounded(interval(shares))
	}
	slices.Sort(seconds)
	s.MedianSeconds, s.WorstSeconds = rounded(seconds[len(seconds)/2]), rounded(slices.Max(seconds))
	return s
}

func reportAccuracy(f *folder, s *source, trials []trial) (string, error) {
	results, err := collect[attempt](f, trials)
	if err != nil {
		return "", err
	}
	var searches []searchScores
	var curves []curve
	t := table{{"Search", "Length", "Letters wrong", "Right", "Model errors", "Search errors", "Proved", "Timed out", "Median ms", "Worst ms"}}
	for all := range slices.Chunk(results, s.Trials*len(s.Lengths)) {
		search, line := searchScores{Search: all[0].Search}, curve{name: all[0].Search, colour: len(curves)}
		for attempts := range slices.Chunk(all, s.Trials) {
			c := scoreOf(attempts)
			search.Points = append(search.Points, c)
			line.add(float64(c.Length), 100*c.Error, 100*c.Interval)
			t = append(t, []string{
				search.Search, strconv.Itoa(c.Length), fmt.Sprintf("%.2f%% ± %.2f", 100*c.Error, 100*c.Interval),
				strconv.Itoa(c.Right), strconv.Itoa(c.ModelErrors), strconv.Itoa(c.SearchErrors), strconv.Itoa(c.Proved), strconv.Itoa(c.TimedOut),
				fmt.Sprintf("%.1f", 1000*c.MedianSeconds), fmt.Sprintf("%.1f", 1000*c.WorstSeconds),
			})
		}
		searches = append(searches, search)
		curves = append(curves, line)
	}
	report := fmt.Sprintf(`# Error against length

%s
Each row is %d ciphers, and a length counts spaces. The error is a mean with its 95%% interval.
A wrong answer is a search error if the model prefers the true plaintext, and a model error if not.
`, t, s.Trials)
	summary := map[string]any{"language": s.Model.Name, "trials": s.Trials, "searches": searches}
	return report, f.writeStudy(trials, summary, report, "accuracy.svg", curveChart(s.Lengths, panel{"", "letters wrong (%)", curves}))
}

// writeStudy saves all that a study of decipherment gives.
func (f *folder) writeStudy(trials []trial, summary any, report, plot string, c chart) error {
	data, err := json.MarshalIndent(summary, "", " ")
	if err != nil {
		return err
	}
	if err := f.writeLines("results.jsonl", trials); err != nil {
		return err
	}
	if err := f.write("summary.json", append(data, '\n')); err != nil {
		return err
	}
	if err := f.writePlot(plot, c); err != nil {
		return err
	}
	return f.write("report.md", []byte(report))
}
