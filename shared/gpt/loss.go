package gpt

import (
	"math"
	"slices"

	"lmcipher/shared/kernel"
)

// Logits sets dst (N×V) to the output layer's scores for hidden (N×C).
func (w *Weights) Logits(t kernel.Threads, dst *kernel.Mat, hidden kernel.Mat) {
	dst.Resize(hidden.Rows, w.Vocab)
	t.MatMul(*dst, hidden, w.OutputLayer())
}

// Loss returns the mean cross-entropy, in nats, of every token but the first of
// each text. If grad is not nil it is set to the loss's gradient.
func (p *Pass) Loss(w, grad *Weights, texts [][]int32) float64 {
	inputs := make([][]int32, len(texts))
	var targets []int32
	for i, text := range texts {
		inputs[i] = text[:len(text)-1]
		targets = append(targets, text[1:]...)
	}
	hidden := p.Forward(w, inputs).Hidden
	w.Logits(p.Threads, &p.logits, hidden)
	loss := p.CrossEntropy(p.logits, targets)
	if grad == nil {
		return loss
	}
	if !w.Tied {
		clear(grad.Token.Data)
	}
	p.Threads.MatMul(grad.Head, p.logits.T(), hidden)
	p.Backward(grad, p.LogitsBackward(w.Head, p.logits))
	return loss
}

// LogitsBackward takes the gradient of the logits (N×V) through the output layer
// head, and returns what Backward needs.
func (p *Pass) LogitsBackward(head, dLogits kernel.Mat) Output {
	p.dHidden.Resize(dLogits.Rows, head.Cols)
	p.dSlab.Resize(dLogits.Rows, head.Cols)
	clear(p.dHidden.Data)
	for v := 0; v < head.Rows; v += vocabSlab {
		n := min(vocabSlab, head.Rows-v)
		p.Threads.MatMul(p.dSlab, dLogits.Slice(0, v, dLogits.Rows, n), head.SliceRows(v, n))
		kernel.Axpy(p.dHidden.Data, p.dSlab.Data, 1)
	}
	return Output{Hidden: p.dHidden}
}

// vocabSlab tokens are summed at a time. In one float32 sum over GPT-2's whole
// vocabulary the unlikely tokens round away, which costs a digit of the gradient.
const vocabSlab = 1024

// CrossEntropy returns the mean loss of the targets, and replaces logits by its gradient.
func (p *Pass) CrossEntropy(logits kernel.Mat, targets []int32) float64 {
	losses := make([]float64, len(targets))
	share := 1 / float32(len(targets))
	p.Threads.For(len(targets), rowCost*logits.Cols, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := logits.Row(i)
			top := kernel.Max(row)
			behind := top - row[targets[i]]
			var sum float32
			for slab := range slices.Chunk(row, vocabSlab) {
				sum += kernel.ExpSum(slab, top)
			}
			losses[i] = math.Log(float64(sum)) + float64(behind)
			kernel.Affine(row, row, share/sum, 0)
			row[targets[i]] -= share
		}
	})
	var total float64
	for _, loss := range losses {
		total += loss
	}
	return total / float64(len(targets))
}
