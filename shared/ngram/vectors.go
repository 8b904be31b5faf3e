package ngram

import (
	"encoding/binary"
	"slices"
)

// The word vectors are a log-bilinear language model. It knows
// which words go together though the training text never has them side by side, as "steam"
// and "frigates", and it sees further back than a trigram. Each token has an input vector and
// an output vector. A token's score is the product of its output vector with a weighted sum of
// the input vectors of the last token, of the one before, and of the topic: the earlier words.
const (
	dimensions = 64
	// firstTopicWord is the number of tokens that are too common to say anything of the topic.
	firstTopicWord = 60
	// The topic loses 1/2^topicFading of its weight with each word that joins it.
	topicFading = 3
	// topicReach is the number of tokens back beyond which a word has all but left the topic.
	topicReach = 30
	// mostByTopic is the most that the topic can take off a word's cost. Abbreviations, for one, all go well together.
	mostByTopic = 2 * Bit
	// mostAgainst is the most that the vectors add to a word's cost. It may be a pun, or misspelt.
	mostAgainst = 3 * Bit / 2
	// A score is in units of 1/2^scoreFraction of a Cost.
	scoreFraction = 16
)

// vectorShare is the percentage of the n-grams' say on context that the vectors take over.
const vectorShare = 35

// vectorWeights has what each dimension counts for in the weighted sum.
type vectorWeights struct{ Constant, Last, BeforeLast, Topic [dimensions]int32 }

// packedVectors is the vectors as a file holds them. A model may have none.
type packedVectors struct {
	weights []byte // a vectorWeights, little-endian
	rows    []byte // the input and the output vector of each of the commonest tokens
}

// A packedVector has four bits for each dimension, which stand for the odd numbers from -15 to 15.
type packedVector [dimensions / 2]byte

const vectorRowSize = 2 * len(packedVector{})

func (p *packedVectors) valid() bool {
	return len(p.rows) == 0 || len(p.rows)%vectorRowSize == 0 && len(p.weights) == binary.Size(vectorWeights{})
}

func (p *packedVectors) unpackWeights() (w vectorWeights) {
	_, _ = binary.Decode(p.weights, binary.LittleEndian, &w) // fails only if there are no vectors
	return w
}

// of returns a token's vectors. One that has none of its own shares Unknown's.
func (p *packedVectors) of(w Word) (input, output *packedVector) {
	if int(w) >= len(p.rows)/vectorRowSize {
		w = Unknown
	}
	row := p.rows[int(w)*vectorRowSize:]
	return (*packedVector)(row), (*packedVector)(row[len(input):])
}

func (p *packedVectors) hasTopic(w Word) bool {
	return w >= firstTopicWord && int(w) < len(p.rows)/vectorRowSize
}

func (v *packedVector) unpack(to *[dimensions]int32) {
	for i, b := range v {
		to[2*i], to[2*i+1] = 2*int32(b&15)-15, 2*int32(b>>4)-15
	}
}

// Coherence returns what to take off the n-grams' cost of a text, for how well its words
// go together. It may be negative. tokens may include marks, and None where text is missing.
// contextGain is how much less the n-grams charged for them than they would with [NoContext].
// The result is not normalised: it serves to compare readings of one puzzle.
func (m *Words) Coherence(tokens []Word, contextGain Cost) Cost {
	vectors, weights := &m.packed.vectors, &m.vectorWeights
	if len(vectors.rows) == 0 {
		return 0
	}
	var score int64
	var last, beforeLast, topic, outputs [dimensions]int32
	start := 0 // of the text since the last None
	for i, w := range tokens {
		if w == None {
			start, last, topic = i+1, [dimensions]int32{}, [dimensions]int32{}
			continue
		}
		input, output := vectors.of(w)
		if i > start {
			output.unpack(&outputs)
			var byNear, byTopic int64
			for d, x := range &outputs {
				byNear += int64(x) * int64(weights.Constant[d]+weights.Last[d]*last[d]+weights.BeforeLast[d]*beforeLast[d])
				byTopic += int64(x) * int64(topic[d])
			}
			// Every word goes well with itself, and nonsense often repeats a few.
			most := int64(mostByTopic << scoreFraction)
			if vectors.hasTopic(w) && slices.Contains(tokens[max(start, i-topicReach):i], w) {
				most = 0
			}
			score += max(byNear+min(byTopic, most), -mostAgainst<<scoreFraction)
		}
		if i >= start+2 && vectors.hasTopic(tokens[i-2]) {
			for d, x := range &beforeLast {
				topic[d] += weights.Topic[d]*x - topic[d]>>topicFading
			}
		}
		beforeLast = last
		input.unpack(&last)
	}
	return Cost(score>>scoreFraction) - contextGain*vectorShare/100
}
