package selmstudy

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/plot"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/experiment/figure"
	"lmcipher/shared/selm/game"
)

func reportGame(f *experiment.Folder, encryptions []experiment.Trial, results []encryption, trials []experiment.Trial) (string, error) {
	comparisons, err := experiment.Collect[comparison](f, trials)
	if err != nil {
		return "", err
	}
	var variants, messages []string
	for _, e := range results {
		variants, messages = figure.AppendNew(variants, e.Variant), figure.AppendNew(messages, e.Message)
	}

	verdicts := figure.Table{{"Variant", "Tests", "Attacker wins", "After correction", "Least corrected p"}}
	accuracy, information := figure.Table{{"Variant", "Against"}}, figure.Table{{"Variant", "Against"}}
	for _, a := range game.Attacks() {
		accuracy[0] = append(accuracy[0], a.Heading())
	}
	information[0] = append(information[0], game.FeatureNames[:]...)
	for group := range slices.Chunk(comparisons, len(messages)-1) {
		verdict, rows := summariseVariant(group)
		verdicts = append(verdicts, verdict)
		accuracy = append(accuracy, rows...)
		for _, m := range group {
			row := []string{m.Variant, m.Second}
			for _, feature := range information[0][2:] {
				nats, ok := m.Information[feature]
				if !ok {
					nats = math.NaN()
				}
				row = append(row, figure.Number("%.2f", nats/math.Ln2))
			}
			information = append(information, row)
		}
	}

	ciphertexts := figure.Table{{"Variant", "Message", "Bytes", "Failed", "Steps", "Norm"}}
	var panels []*plot.Plot
	for _, variant := range variants {
		norms := make([][]float64, len(messages))
		for i, name := range messages {
			own := trialsOf(results, variant, name)
			c := summarise(own)
			ciphertexts = append(ciphertexts, []string{
				variant, name, strconv.Itoa(c.MessageBytes), fmt.Sprintf("%d of %d", c.failed, c.trials), figure.Number("%.1f", c.steps), figure.Number("%.5g", c.norm),
			})
			for _, e := range successes(own) {
				norms[i] = append(norms[i], e.Norm)
			}
		}
		if len(slices.Concat(norms...)) > 0 {
			panels = append(panels, figure.Histograms(variant, "norm of θ", messages, norms))
		}
	}

	report := strings.Join([]string{
		"# The IND-CPA game",
		fmt.Sprintf("An attacker wins if the exact one-sided binomial test gives p < %g. The correction is\nHolm's, over each variant's tests.", game.Significance),
		verdicts.String() + "\n## Accuracy",
		fmt.Sprintf("Telling %s from each other message, by the six features and then by all of θ.\n† marks a win, and ‡ one that survives the correction; – is too few ciphertexts.", messages[0]),
		accuracy.String() + "\n## Mutual information with the message, in bits",
		information.String() + "\n## Ciphertexts",
		ciphertexts.String(),
	}, "\n\n")
	return report, cmp.Or(
		f.WriteLines("results.jsonl", encryptions),
		f.WriteLines("attacks.jsonl", trials),
		f.WriteChart("norms.svg", func() ([]*plot.Plot, error) { return panels, nil }),
		f.Write("report.md", []byte(report)),
	)
}

// summariseVariant returns one variant's verdict, and its rows of accuracies.
func summariseVariant(comparisons []comparison) (verdict []string, rows figure.Table) {
	var raw []float64
	for _, m := range comparisons {
		for _, o := range m.Outcomes {
			raw = append(raw, o.P)
		}
	}
	corrected, least := game.Holm(raw), math.NaN()
	if len(corrected) > 0 {
		least = slices.Min(corrected)
	}
	wins, survivors := 0, 0
	for _, m := range comparisons {
		row := []string{m.Variant, m.Second}
		for _, o := range m.Outcomes {
			mark := ""
			if o.P < game.Significance {
				wins, mark = wins+1, "†"
			}
			if corrected[0] < game.Significance {
				survivors, mark = survivors+1, "‡"
			}
			row = append(row, fmt.Sprintf("%.3f%s", o.Accuracy(), mark))
			corrected = corrected[1:]
		}
		rows = append(rows, append(row, slices.Repeat([]string{"–"}, len(game.Attacks())-len(m.Outcomes))...))
	}
	return []string{comparisons[0].Variant, strconv.Itoa(len(raw)), strconv.Itoa(wins), strconv.Itoa(survivors), figure.Number("%.2g", least)}, rows
}
