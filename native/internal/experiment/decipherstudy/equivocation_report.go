package decipherstudy

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"gonum.org/v1/gonum/stat"

	"lmcipher/native/internal/experiment"
	"lmcipher/native/internal/experiment/figure"
	"lmcipher/shared/decipher/exact"
)

// A lengthSummary sums up one model at one length.
type lengthSummary struct {
	// Length counts spaces, and Letters is the mean without them.
	Length  int     `json:"length"`
	Letters float64 `json:"letters"`
	// Error is the share of letters that the best key has wrong.
	Error float64 `json:"error"`
	// Message and Key are the mean equivocations in bits, and the next two are what Shannon's theory predicts.
	Message          float64 `json:"message"`
	Key              float64 `json:"key"`
	PredictedMessage float64 `json:"predictedMessage"`
	PredictedKey     float64 `json:"predictedKey"`
	// Summed counts the ciphers whose equivocation could be summed exactly, over every key.
	// The next two are the message's equivocation over those ciphers alone: exact, and sampled.
	Summed        int     `json:"summed"`
	SummedExact   float64 `json:"summedExact,omitempty"`
	SummedSampled float64 `json:"summedSampled,omitempty"`
}

// A modelSummary is one model's part of the summary.
type modelSummary struct {
	Order   int     `json:"order"`
	Entropy float64 `json:"entropy"` // in bits for each letter
	// Unicity is in letters, and absent if it is infinite.
	Unicity   float64         `json:"unicity,omitempty"`
	AtUnicity *lengthSummary  `json:"atUnicity,omitempty"`
	Points    []lengthSummary `json:"points"`
}

func meanOf(measurements []measurement, theory exact.Theory) lengthSummary {
	var letters, shares, message, key, exact, sampled []float64
	for _, d := range measurements {
		letters = append(letters, float64(d.Letters))
		shares = append(shares, float64(d.Wrong)/float64(d.Letters))
		message = append(message, d.MessageBits)
		key = append(key, d.KeyBits)
		if d.ExactMessageBits != nil {
			exact = append(exact, *d.ExactMessageBits)
			sampled = append(sampled, d.MessageBits)
		}
	}
	mean := func(values []float64) float64 { return rounded(stat.Mean(values, nil)) }
	prediction := theory.At(mean(letters))
	m := lengthSummary{
		Length: measurements[0].Length, Letters: mean(letters), Error: mean(shares), Message: mean(message), Key: mean(key),
		PredictedMessage: rounded(prediction.Message), PredictedKey: rounded(prediction.Key), Summed: len(exact),
	}
	if m.Summed > 0 {
		m.SummedExact, m.SummedSampled = mean(exact), mean(sampled)
	}
	return m
}

func (mt modelTrials) summarise(f *experiment.Folder, perLength int) (modelSummary, error) {
	m := modelSummary{Order: mt.order, Entropy: rounded(mt.Entropy)}
	if !math.IsInf(mt.Unicity(), 0) {
		m.Unicity = rounded(mt.Unicity())
	}
	measurements, err := experiment.Collect[measurement](f, slices.Concat(mt.byLength, mt.atUnicity))
	if err != nil {
		return m, err
	}
	for group := range slices.Chunk(measurements, perLength) {
		m.Points = append(m.Points, meanOf(group, mt.Theory))
	}
	if last := len(m.Points) - 1; len(mt.atUnicity) > 0 {
		m.AtUnicity, m.Points = &m.Points[last], m.Points[:last]
	}
	return m, nil
}

func (e Equivocation) report(f *experiment.Folder, s *source, perModel []modelTrials, trials []experiment.Trial) (string, error) {
	theory := figure.Table{{"Model", "Bits per letter", "Unicity distance", "H(M) there", "Letters wrong there"}}
	lengths := figure.Table{{"Model", "Length", "H(M)", "predicted", "H(K)", "predicted"}}
	sums := figure.Table{{"Model", "Length", "Ciphers", "H(M) sampled", "H(M) exact"}}
	bits := func(x float64) string { return fmt.Sprintf("%.2f", x) }
	var models []modelSummary
	for _, mt := range perModel {
		m, err := mt.summarise(f, s.Trials)
		if err != nil {
			return "", err
		}
		models = append(models, m)
		name := orderName(m.Order)
		row := []string{name, bits(m.Entropy), figure.OrWord(int(math.Round(m.Unicity)), "none"), "–", "–"}
		if m.AtUnicity != nil {
			row[3], row[4] = bits(m.AtUnicity.Message), fmt.Sprintf("%.1f%%", 100*m.AtUnicity.Error)
		}
		theory = append(theory, row)
		for _, p := range m.Points {
			lengths = append(lengths, []string{name, strconv.Itoa(p.Length), bits(p.Message), bits(p.PredictedMessage), bits(p.Key), bits(p.PredictedKey)})
			if p.Summed > 0 {
				sums = append(sums, []string{name, strconv.Itoa(p.Length), strconv.Itoa(p.Summed), bits(p.SummedSampled), bits(p.SummedExact)})
			}
		}
	}
	report := fmt.Sprintf(`# Equivocation

H(M) and H(K) are the equivocation of the message and of the key, given the cipher, in bits.
Each is a mean over %d ciphers, estimated from up to %d messages around the best key.

## Entropy and unicity

%s
Bits per letter are for given spacing. By Shannon's theory, no doubt is left
once a cipher has as many letters as the unicity distance.

## Against length

%s
A length counts spaces, and the predictions count letters only.
`, s.Trials, e.Sample, theory, lengths)
	if len(sums) > 1 {
		report += fmt.Sprintf("\n## The sample against the sum over every key\n\n%s\nOnly ciphers with few different letters can be summed.\n", sums)
	}
	summary := map[string]any{
		"language": s.Model.Name, "trials": s.Trials, "sample": e.Sample,
		"keyBits": rounded(exact.Theory{Letters: s.Model.Alphabet.Len()}.KeyBits()), "models": models,
	}
	return report, writeStudy(f, trials, summary, report, "equivocation.svg", equivocationChart(s, perModel, models))
}

func equivocationChart(s *source, perModel []modelTrials, models []modelSummary) figure.Chart {
	const steps = 100 // line segments in a predicted curve
	message, key := figure.Panel{Title: "equivocation of the message", YLabel: "bits"}, figure.Panel{Title: "equivocation of the key", YLabel: "bits"}
	share, shortest, longest := s.letterShare(), float64(s.Lengths[0]), float64(slices.Max(s.Lengths))
	for i, m := range models {
		name := orderName(m.Order)
		sampled, summed := figure.Curve{Name: name + ", sampled", Colour: i}, figure.Curve{Name: name + ", every key", Colour: i, Style: figure.Rings}
		theory := figure.Curve{Name: name + ", predicted", Colour: i, Style: figure.Dashed}
		sampledKey, theoryKey := sampled, theory
		for _, p := range m.Points {
			sampled.Add(float64(p.Length), p.Message, 0)
			sampledKey.Add(float64(p.Length), p.Key, 0)
			if 2*p.Summed >= s.Trials { // a mean over fewer than half would mislead
				summed.Add(float64(p.Length), p.SummedExact, 0)
			}
		}
		for step := range steps + 1 {
			length := shortest * math.Pow(longest/shortest, float64(step)/steps)
			// A passage has one space fewer than it has words.
			prediction := perModel[i].At(min(length, share*(length+1)))
			theory.Add(length, prediction.Message, 0)
			theoryKey.Add(length, prediction.Key, 0)
		}
		message.Curves = append(message.Curves, sampled, summed, theory)
		key.Curves = append(key.Curves, sampledKey, theoryKey)
	}
	return figure.CurveChart(s.Lengths, message, key)
}
