package ngram

import (
	"encoding/binary"
	"math"
)

// How much the scores count beside the n-grams, as tuned on puzzles. The n-grams know
// much of what the last two tokens tell, and nothing of the topic.
const nearWeight, topicWeight = 0.45, 1

// pack rounds the vectors to four bits, and folds their units into the weights.
func (t *vectorTrainer) pack() (p packedVectors) {
	for w := range t.outputs.Rows {
		t.outputs.Row(w)[contextBias] = 1
	}
	inputUnits, outputUnits := t.inputs.units(), t.outputs.units()
	outputUnits[contextBias] = 1.0 / 15
	for w := range t.inputs.Rows {
		p.rows = appendVector(appendVector(p.rows, t.inputs.Row(w), inputUnits), t.outputs.Row(w), outputUnits)
	}
	var weights vectorWeights
	for d := range dimensions {
		fixed := func(x float64) int32 {
			return int32(math.Round(x * outputUnits[d] / math.Ln2 * (Bit << scoreFraction)))
		}
		if d == outputBias {
			weights.Constant[d] = fixed(nearWeight)
			continue
		}
		of := func(part int) float64 { return float64(t.weights.Row(part)[d]) * inputUnits[d] }
		weights.Last[d], weights.BeforeLast[d], weights.Topic[d] = fixed(nearWeight*of(lastToken)), fixed(nearWeight*of(tokenBefore)), fixed(topicWeight*of(topicSum))
	}
	p.weights, _ = binary.Append(nil, binary.LittleEndian, weights) // cannot fail on arrays of numbers
	return p
}

// units returns what 1 in a packedVector stands for, in each dimension. It follows the
// spread of the values, in which the commoner tokens count for more.
func (t vectorTable) units() (units [dimensions]float64) {
	const deviationsPerUnit = 0.2 // so values are clipped at three deviations
	var total float64
	for w := range t.Rows {
		weight := 1 / float64(w+1000)
		total += weight
		for d, x := range t.Row(w) {
			units[d] += weight * float64(x) * float64(x)
		}
	}
	for d, squares := range units {
		units[d] = deviationsPerUnit * math.Sqrt(squares/total)
	}
	return units
}

// appendVector appends a packedVector.
func appendVector(packed []byte, vector []float32, units [dimensions]float64) []byte {
	level := func(d int) byte { return byte(min(max(math.Round((float64(vector[d])/units[d]+15)/2), 0), 15)) }
	for d := 0; d < dimensions; d += 2 {
		packed = append(packed, level(d)|level(d+1)<<4)
	}
	return packed
}
