package cpu

import (
	"math"
	"slices"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// At the usual gain a bit logit is far larger than the model's own logits, so only a
// few tokens can win. Given a bound on the model's logits, a search needs only theirs,
// and the output layer's product, which is a third of GPT-2's work, is not made.

// A logitBound says that every logit of the untuned model is within radius of hidden·centre.
type logitBound struct {
	outputLayer *kernel.Mat // V×C
	centre      []float32
	radius      float32
}

// newLogitBound uses that the hidden state is gain ⊙ u + bias, where u is no longer
// than √C. So for any vector d, |hidden·d| is at most √C·|gain ⊙ d| + |bias·d|.
func newLogitBound(model *gpt.Model, threads kernel.Threads) *logitBound {
	// Any centre gives a true bound. The mean of a sample of the rows gives a tight one.
	const sample = 256
	b, row := &logitBound{outputLayer: &model.Head, centre: make([]float32, model.Width)}, make([]float32, model.Width)
	for i := range sample {
		model.Head.ReadRow(row, i*model.Vocab/sample)
		kernel.Axpy(b.centre, row, 1.0/sample)
	}
	norm, radii := model.Graph[len(model.Graph)-1], make([]float32, model.Vocab)
	threads.For(model.Vocab, 16*model.Width, func(lo, hi int) {
		d := make([]float32, model.Width)
		for v := lo; v < hi; v++ {
			model.Head.ReadRow(d, v)
			kernel.Axpy(d, b.centre, -1)
			if norm.Bias != 0 {
				radii[v] = float32(math.Abs(float64(kernel.Dot(d, model.Tensors[norm.Bias].Data))))
			}
			kernel.Mul(d, d, model.Tensors[norm.Weight].Data)
			radii[v] += float32(math.Sqrt(float64(model.Width) * float64(kernel.Dot(d, d))))
		}
	})
	b.radius = slices.Max(radii)
	return b
}

// canBound reports whether the bound holds in a space, and leaves a search there few tokens.
func (w *worker) canBound(space subspace.Space) bool {
	return space.Backbone == nil && space.Head.Dim() > 0 && space.Head.Gain >= 2*w.bound().radius
}

// A logitsOnDemand computes one position's logits a token at a time.
type logitsOnDemand struct {
	*logitBound
	hidden []float32
	// No logit exceeds ceiling.
	ceiling float32
	// left counts the logits that may still be computed.
	left int
	// recent has some that were, each at a hash of its token and under that token's id plus 1.
	recent [16]struct {
		key   int32
		logit float32
	}
}

// at returns the logits of a hidden state, of which at most limit may be computed.
func (b *logitBound) at(hidden []float32, limit int) logitsOnDemand {
	return logitsOnDemand{logitBound: b, hidden: hidden, ceiling: kernel.Dot(hidden, b.centre) + b.radius, left: limit}
}

// gaveUp reports that a search passed the limit, and was cut short.
func (l *logitsOnDemand) gaveUp() bool { return l.left < 0 }

func (l *logitsOnDemand) logit(id int32) float32 {
	known := &l.recent[uint32(id)*0x9e3779b1>>28]
	if known.key == id+1 {
		return known.logit
	}
	if l.left--; l.gaveUp() {
		l.ceiling = negativeInfinity
	}
	if known.key, known.logit = id+1, negativeInfinity; int(id) < l.outputLayer.Rows {
		known.logit = l.outputLayer.DotRow(l.hidden, int(id))
	}
	return known.logit
}
