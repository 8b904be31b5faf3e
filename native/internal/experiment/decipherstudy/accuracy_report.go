package decipherstudy

import (
	"fmt"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/experiment/figure"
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
		s.Interval = rounded(figure.Interval(shares))
	}
	slices.Sort(seconds)
	s.MedianSeconds, s.WorstSeconds = rounded(seconds[len(seconds)/2]), rounded(slices.Max(seconds))
	return s
}

func reportAccuracy(f *experiment.Folder, s *source, trials []experiment.Trial) (string, error) {
	results, err := experiment.Collect[attempt](f, trials)
	if err != nil {
		return "", err
	}
	var searches []searchScores
	var curves []figure.Curve
	t := figure.Table{{"Search", "Length", "Letters wrong", "Right", "Model errors", "Search errors", "Proved", "Timed out", "Median ms", "Worst ms"}}
	for all := range slices.Chunk(results, s.Trials*len(s.Lengths)) {
		search, line := searchScores{Search: all[0].Search}, figure.Curve{Name: all[0].Search, Colour: len(curves)}
		for attempts := range slices.Chunk(all, s.Trials) {
			c := scoreOf(attempts)
			search.Points = append(search.Points, c)
			line.Add(float64(c.Length), 100*c.Error, 100*c.Interval)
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
	return report, writeStudy(f, trials, summary, report, "accuracy.svg", figure.CurveChart(s.Lengths, figure.Panel{YLabel: "letters wrong (%)", Curves: curves}))
}
