package ngram

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"lmcipher/shared/kernel"
)

const (
	// A text of fewer tokens than this gets no vectors, and so trains in half the time.
	fewestForVectors = 5_000_000
	// mostVectors is the number of tokens that get vectors, at 64 bytes each.
	mostVectors = 36_000
	// batchSize is the number of examples in a step. Each example's token is a wrong answer for the others.
	batchSize = 128
	// topicWords is the most words in an example's topic.
	topicWords = 9
	// The dimension in which every prediction is 1 holds a bias for each output, and the
	// one in which every output is 1 a bias for each context.
	outputBias, contextBias = 0, 1
)

// The parts of a context, each with a weight for every dimension.
const lastToken, tokenBefore, topicSum, contextParts = 0, 1, 2, 3

// A vectorTable is vectors that are learnt by AdaGrad, with one step size for each.
type vectorTable struct {
	kernel.Mat
	squares []float32 // the sum of each vector's mean squared gradients
}

func newVectorTable(tokens Word, r *rand.Rand) vectorTable {
	const firstSquares = 0.05
	t := vectorTable{kernel.NewMat(int(tokens), dimensions), slices.Repeat([]float32{firstSquares}, int(tokens))}
	for i := range t.Data {
		t.Data[i] = float32(r.NormFloat64() * 0.02)
	}
	return t
}

// learn moves w's vector against scale times a gradient, whose mean square is given.
func (t vectorTable) learn(w Word, gradient []float32, meanSquare, scale, rate float32) {
	t.squares[w] += meanSquare * scale * scale
	kernel.Axpy(t.Row(int(w)), gradient, -rate*scale/float32(math.Sqrt(float64(t.squares[w]))))
}

// meanSquare does not use kernel.Dot, which adds in an order that depends on the processor.
func meanSquare(x []float32) float32 {
	var a, b, c, d float32
	for v := x; len(v) >= 4; v = v[4:] {
		a, b, c, d = a+v[0]*v[0], b+v[1]*v[1], c+v[2]*v[2], d+v[3]*v[3]
	}
	return (a + b + c + d) / float32(len(x))
}

// An example is a token to predict, and its context with the latest token first.
type example struct {
	answer      Word
	near, topic []Word
}

// read takes the example at a place in the text. Puzzles are short and often
// unpunctuated, so some contexts are cut short, and some lose their marks.
func (e *example) read(text []Word, place int32, r *rand.Rand) {
	e.answer, e.near, e.topic = text[place], e.near[:0], e.topic[:0]
	isMark := func(w Word) bool { return w != Unknown && w < firstWord }
	reach, unpunctuated := int32(topicReach), r.IntN(4) == 0 && !isMark(e.answer)
	if r.IntN(4) == 0 {
		reach = 1 + r.Int32N(4)
	}
	for _, w := range slices.Backward(text[max(0, place-reach):place]) {
		if dropped := unpunctuated && isMark(w); len(e.near) < topicSum && !dropped {
			e.near = append(e.near, w)
		} else if w >= firstTopicWord && len(e.topic) < topicWords {
			e.topic = append(e.topic, w)
		}
	}
}

// A vectorTrainer learns by sampled softmax. A score then is the log of how much
// likelier a token is in its context than anywhere.
type vectorTrainer struct {
	inputs, outputs vectorTable
	weights         kernel.Mat // a row for each part of a context
	weightSquares   []float32
	// oversampling undoes, for each token, the bias with which the answers are drawn.
	oversampling []float32

	batch [batchSize]example
	// These have a row for each example of the batch.
	topics, predictions, answers, scores, predictionGradients, answerGradients kernel.Mat
}

// trainVectors takes numbers and common from trainLexicon. It stops early if ctx ends.
func trainVectors(ctx context.Context, c *corpus, numbers []Word, common Word) packedVectors {
	if len(c.tokens) < fewestForVectors {
		return packedVectors{}
	}
	return learnVectors(ctx, c, numbers, min(common, mostVectors))
}

// learnVectors learns those of the tokens under count, from as many examples as the corpus has tokens.
func learnVectors(ctx context.Context, c *corpus, numbers []Word, count Word) packedVectors {
	const learningRate = 0.3
	text := make([]Word, len(c.tokens))
	for i, w := range c.tokens {
		if numbers[w] < count {
			text[i] = numbers[w]
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	t := newVectorTrainer(count, r)
	places := t.drawPlaces(text, c.weights, r)
	steps := len(places) / batchSize
	for step := 0; step < steps && ctx.Err() == nil; step++ {
		for i := range t.batch {
			t.batch[i].read(text, places[step*batchSize+i], r)
		}
		t.predict()
		t.differentiate()
		// The rate falls to nothing over the last two fifths.
		t.learn(learningRate * min(1, 2.5*float32(steps-step)/float32(steps)))
	}
	return t.pack()
}

func newVectorTrainer(count Word, r *rand.Rand) *vectorTrainer {
	t := &vectorTrainer{
		inputs: newVectorTable(count, r), outputs: newVectorTable(count, r),
		weights: kernel.NewMat(contextParts, dimensions), weightSquares: slices.Repeat([]float32{1}, contextParts*dimensions),
		scores: kernel.NewMat(batchSize, batchSize),
	}
	for _, m := range []*kernel.Mat{&t.topics, &t.predictions, &t.answers, &t.predictionGradients, &t.answerGradients} {
		*m = kernel.NewMat(batchSize, dimensions)
	}
	// Half of the dimensions start out for the order of words, and half for the topic.
	for d := range dimensions {
		start := [contextParts]float32{0.2, 0.2, 0.1}
		if d < dimensions/2 {
			start = [contextParts]float32{0.4, float32(r.NormFloat64() * 0.1), 0}
		}
		for part, weight := range start {
			t.weights.Row(part)[d] = weight
		}
	}
	return t
}

// drawPlaces returns about as many places as the text has, shuffled, each as often as its weight says.
func (t *vectorTrainer) drawPlaces(text []Word, weights []float32, r *rand.Rand) []int32 {
	// A token whose probability is over this is drawn less often, by the square root of the ratio.
	const commonToken = 3e-4
	totals, kept, drawn := make([]float64, t.inputs.Rows), make([]float64, t.inputs.Rows), 0.0
	for i, w := range text {
		totals[w] += float64(weights[i])
	}
	for w, total := range totals {
		kept[w] = min(1, math.Sqrt(commonToken*float64(len(text))/total))
		drawn += total * kept[w]
	}
	for _, share := range kept {
		t.oversampling = append(t.oversampling, float32(drawn/float64(len(text))/share))
	}
	places, due := make([]int32, 0, len(text)), 0.0
	for i, w := range text {
		for due += float64(weights[i]) * kept[w] * float64(len(text)) / drawn; due > 1; due-- {
			places = append(places, int32(i))
		}
	}
	r.Shuffle(len(places), func(i, j int) { places[i], places[j] = places[j], places[i] })
	return places
}

const topicKept = 1 - 1.0/(1<<topicFading)

// predict scores every answer of the batch in every context.
func (t *vectorTrainer) predict() {
	for i, e := range t.batch {
		topic, prediction, answer := t.topics.Row(i), t.predictions.Row(i), t.answers.Row(i)
		clear(topic)
		scale := float32(1)
		for _, w := range e.topic {
			kernel.Axpy(topic, t.inputs.Row(int(w)), scale)
			scale *= topicKept
		}
		kernel.Mul(prediction, topic, t.weights.Row(topicSum))
		for part, w := range e.near {
			kernel.MulAdd(prediction, t.inputs.Row(int(w)), t.weights.Row(part), prediction)
		}
		copy(answer, t.outputs.Row(int(e.answer)))
		prediction[outputBias], answer[contextBias] = 1, 1
	}
	kernel.Threads(1).MatMul(t.scores, t.predictions, t.answers.T())
}

// roughExp is the exponential within 4%, by Schraudolph's method: a float's bits are nearly its logarithm.
func roughExp(x float32) float32 {
	const perNat, one = (1 << 23) / math.Ln2, 127<<23 - 366_000
	return math.Float32frombits(uint32(min(max(int64(x*perNat), -60<<23), 60<<23) + one))
}

// differentiate finds the gradient of the softmax loss. The solver cannot afford to normalise
// the scores, so the loss has a penalty on the square of the log of the sum that would.
func (t *vectorTrainer) differentiate() {
	const penalty = 0.05
	var oversampling [batchSize]float32
	for i, e := range t.batch {
		oversampling[i] = t.oversampling[e.answer]
	}
	for i := range batchSize {
		scores := (*[batchSize]float32)(t.scores.Row(i))
		var sum, unbiased float32
		for j, score := range scores {
			e := roughExp(score)
			scores[j], sum, unbiased = e, sum+e, unbiased+e*oversampling[j]
		}
		push := min(max(2*penalty*float32(math.Log(float64(unbiased)/batchSize)), -0.5), 1)
		kernel.Affine(scores[:], scores[:], (1+push)/sum, 0)
		scores[i]--
	}
	kernel.Threads(1).MatMul(t.predictionGradients, t.scores, t.answers)
	kernel.Threads(1).MatMul(t.answerGradients, t.scores.T(), t.predictions)
}

func (t *vectorTrainer) learn(rate float32) {
	weightGradients, inputGradient := kernel.NewMat(contextParts, dimensions), make([]float32, dimensions)
	for i, e := range t.batch {
		answerGradient, gradient := t.answerGradients.Row(i), t.predictionGradients.Row(i)
		answerGradient[contextBias], gradient[outputBias] = 0, 0
		t.outputs.learn(e.answer, answerGradient, meanSquare(answerGradient), 1, rate)
		// through takes the gradient back through the weights of one part, to the words in it.
		through := func(part int, value []float32, words []Word) {
			kernel.MulAdd(weightGradients.Row(part), gradient, value, weightGradients.Row(part))
			kernel.Mul(inputGradient, gradient, t.weights.Row(part))
			square, scale := meanSquare(inputGradient), float32(1)
			for _, w := range words {
				t.inputs.learn(w, inputGradient, square, scale, rate)
				scale *= topicKept
			}
		}
		for part, w := range e.near {
			through(part, t.inputs.Row(int(w)), e.near[part:part+1])
		}
		through(topicSum, t.topics.Row(i), e.topic)
	}
	for i, gradient := range weightGradients.Data {
		t.weightSquares[i] += gradient * gradient
		t.weights.Data[i] -= 0.1 * rate * gradient / float32(math.Sqrt(float64(t.weightSquares[i])))
	}
}
