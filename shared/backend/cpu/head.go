package cpu

import (
	"math"
	"math/bits"

	"lmcipher/shared/backend"
	"lmcipher/shared/kernel"
)

// oneThread runs the matrix products of a single chunk's head, which are too small to split.
const oneThread = kernel.Threads(1)

// exactMargins is the ampleMargin of a caller that needs the whole evaluation.
var exactMargins = float32(math.Inf(1))

// A headEvaluator evaluates a task's head on given hidden states. T counts the
// task's tokens, R and F are the head's rank and features, and C is the width.
type headEvaluator struct {
	task backend.Task
	// The optimiser does not tell margins above ampleMargin apart, so a token that is sure to
	// have one is not searched: it gets a lower bound for a margin, and itself for a rival.
	// The loss, which the optimiser does not read, is then left at 0.
	ampleMargin float32
	// started is set once θ has been evaluated.
	started bool

	down kernel.Mat // F×C
	// offsets is part of the features. Keeping their transpose too saves a transposition in every step.
	offsets, features, featuresT kernel.Mat // T×F, T×F, F×T
	logits                       []positionLogits
	// deficits has how far, at most, each token's logit is below the greatest.
	deficits []float32

	// bitLogits are those of theta, which has no rows if they are yet to be computed.
	theta, bitLogits kernel.Mat // R×F, R×T
	// wrongSigns is +1 where a token's bit is 0, and -1 where it is 1. A bit logit times
	// that is what it adds to the tokens that differ in the bit.
	wrongSigns kernel.Mat // R×T
	// hinged is the bit logits with the hinge added to those tokens.
	hinged kernel.Mat // R×T
	// worstBits has, for each token, the most that any one bit logit adds to those tokens.
	worstBits kernel.Mat // 2×T, with a row to work in
	// violators has, for each token, the other token that most violates the hinge and so
	// sets its loss, or the token itself if none does.
	violators []int32
	// dBitLogits is each violator's bits less its token's. changes lists what it has yet to take in.
	dBitLogits kernel.Mat // R×T
	changes    []bitChange

	adapter    kernel.Mat // R×C
	evaluation backend.Evaluation
}

func (h *headEvaluator) start(task backend.Task, width int, ampleMargin float32) {
	head, tokens := task.Space.Head, task.Texts[0].Tokens
	n := len(tokens)
	if h.task, h.ampleMargin, h.started = task, max(ampleMargin, 0), false; task.Observer != nil {
		h.ampleMargin = exactMargins
	}
	head.DownProjection(&h.down, width)
	head.Offsets(&h.offsets, n)
	for _, m := range []*kernel.Mat{&h.bitLogits, &h.wrongSigns, &h.hinged, &h.dBitLogits} {
		m.Resize(head.Rank, n)
	}
	for j := range head.Rank {
		for t, token := range tokens {
			h.wrongSigns.Data[j*n+t] = float32(1 - 2*(token>>j&1))
		}
	}
	h.worstBits.Resize(2, n)
	h.violators, h.deficits = make([]int32, n), make([]float32, n)
	h.evaluation = backend.Evaluation{
		Gradient: make([]float32, task.Space.Dim), Rivals: make([]int32, n), Margins: make([]float32, n),
	}
}

// setHiddenStates takes the tokens' normalised hidden states (T×C), and their logits.
func (h *headEvaluator) setHiddenStates(normalised kernel.Mat, logits []positionLogits) {
	h.logits, h.theta.Rows = logits, 0
	for t, token := range h.task.Texts[0].Tokens {
		h.deficits[t], h.violators[t] = logits[t].ceiling(1)-logits[t].logit(token), token
	}
	clear(h.dBitLogits.Data)
	clear(h.evaluation.Gradient)
	h.features.Set(h.offsets)
	oneThread.MatMulAdd(h.features, normalised, h.down.T())
	h.featuresT.Set(h.features.T())
}

// setBitLogits computes the rows for which theta has changed, which in most steps are few.
func (h *headEvaluator) setBitLogits(theta kernel.Mat) {
	fresh, change := h.theta.Rows == 0, h.theta
	if !fresh {
		kernel.Axpy(change.Data, theta.Data, -1)
	}
	for j := range theta.Rows {
		if fresh || kernel.Dot(change.Row(j), change.Row(j)) != 0 {
			clear(h.bitLogits.Row(j))
			h.featuresT.Combine(h.bitLogits.Row(j), theta.Row(j))
		}
	}
	h.theta.Set(theta)
	copy(h.hinged.Data, h.bitLogits.Data)
	kernel.Axpy(h.hinged.Data, h.wrongSigns.Data, h.task.Hinge)

	worstBits, row := h.worstBits.Row(0), h.worstBits.Row(1)
	kernel.Mul(worstBits, h.bitLogits.Row(0), h.wrongSigns.Row(0))
	for j := 1; j < theta.Rows; j++ {
		kernel.Mul(row, h.bitLogits.Row(j), h.wrongSigns.Row(j))
		kernel.PairMax(worstBits, worstBits, row)
	}
}

// evaluate is the task's objective, but computes only the head's part of the gradient.
func (h *headEvaluator) evaluate(theta []float32, _ int) *backend.Evaluation {
	head, e, tokens := h.task.Space.Head, &h.evaluation, h.task.Texts[0].Tokens
	ampleMargin := h.ampleMargin
	if !h.started && ampleMargin != exactMargins {
		ampleMargin = negativeInfinity // the optimiser leaves its starting point whatever the margins
	}
	h.setBitLogits(head.Matrix(theta))
	h.started, e.Loss = true, 0
	s := tokenSearch{rank: head.Rank}
	for t, token := range tokens {
		// If this is positive, the token leads all others by at least as much.
		leastLead, violator := -h.worstBits.Data[t]-h.deficits[t], token
		e.Rivals[t], e.Margins[t], s.positionLogits = token, leastLead, h.logits[t]
		if !(leastLead > ampleMargin) {
			s.setBitLogits(h.bitLogits.Data[t:], len(tokens))
			e.Rivals[t], e.Margins[t] = s.rival(token)
		}
		if !(leastLead > h.task.Hinge) {
			s.setBitLogits(h.hinged.Data[t:], len(tokens))
			if violator = s.argmax(); ampleMargin == exactMargins {
				e.Loss += s.scoreOf(violator) - s.scoreOf(token)
			}
		}
		for changed := uint32(violator ^ h.violators[t]); changed != 0; changed &= changed - 1 {
			j := bits.TrailingZeros32(changed)
			h.changes = append(h.changes, bitChange{j, t, float32(2*(violator>>j&1) - 1)})
		}
		h.violators[t] = violator
	}
	h.updateGradient()
	return e
}

// A bitChange says that dBitLogits at a bit and token has changed by 1 or -1.
type bitChange struct {
	bit, token int
	by         float32
}

// updateGradient applies h.changes to dBitLogits, and to the gradient, which is that times the features.
func (h *headEvaluator) updateGradient() {
	gradient, n := h.evaluation.Gradient, h.features.Cols
	few := len(h.changes) < len(h.dBitLogits.Data)/6 // the whole product is about six times as fast for each entry
	for _, c := range h.changes {
		if h.dBitLogits.Data[c.bit*h.dBitLogits.Stride+c.token] += c.by; few {
			kernel.Axpy(gradient[c.bit*n:][:n], h.features.Data[c.token*n:][:n], c.by)
		}
	}
	if h.changes = h.changes[:0]; !few {
		oneThread.MatMul(h.task.Space.Head.Matrix(gradient), h.dBitLogits, h.features)
	}
}

// backward adds the last evaluation's gradient to dHidden and dNormalised (T×C).
func (h *headEvaluator) backward(dHidden, dNormalised, outputLayer kernel.Mat, theta []float32) {
	row := make([]float32, outputLayer.Cols)
	for t, token := range h.task.Texts[0].Tokens {
		if violator := h.violators[t]; violator != token {
			outputLayer.ReadRow(row, int(violator))
			kernel.Axpy(dHidden.Row(t), row, 1)
			outputLayer.ReadRow(row, int(token))
			kernel.Axpy(dHidden.Row(t), row, -1)
		}
	}
	h.adapter.Resize(h.bitLogits.Rows, dNormalised.Cols)
	oneThread.MatMul(h.adapter, h.task.Space.Head.Matrix(theta), h.down)
	oneThread.MatMulAdd(dNormalised, h.dBitLogits.T(), h.adapter)
}
