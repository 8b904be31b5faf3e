package gpt

import (
	"sync"

	"lmcipher/shared/kernel"
)

// serial runs the products within one attention head, since threads take a head each.
const serial = kernel.Threads(1)

// An attention is one Attention layer's matrices, or their gradients. Each has a row
// for each token and width columns for each of its heads.
type attention struct {
	q, k, v, out kernel.Mat
	// weights is where a Pass that trains keeps the attention weights.
	weights *kernel.Mat
	// Each of the keyValueHeads serves group query heads.
	keyValueHeads, group, width int
	// block counts the Attention layers before this one.
	block int
	scale float32
}

func (p *Pass) attention(l *Layer, in [3]kernel.Mat, out kernel.Mat, block int, weights *kernel.Mat) attention {
	heads, keyValueHeads, width := p.weights.HeadShape()
	input := func(i, heads int) kernel.Mat { return in[i].Slice(0, l.Columns[i], in[i].Rows, heads*width) }
	return attention{
		q: input(0, heads), k: input(1, keyValueHeads), v: input(2, keyValueHeads), out: out, weights: weights,
		keyValueHeads: keyValueHeads, group: heads / keyValueHeads, width: width, block: block, scale: l.Scale,
	}
}

// A span is the rows of one sequence, and where its heads' attention weights start.
type span struct{ row, length, weights int }

// head returns one head's T×width part of m.
func (a *attention) head(m kernel.Mat, s span, index int) kernel.Mat {
	return m.Slice(s.row, index*a.width, s.length, a.width)
}

// square returns one head's T×T attention weights.
func (a *attention) square(s span, index int) kernel.Mat {
	return kernel.View(a.weights.Data[s.weights+index*s.length*s.length:], s.length, s.length)
}

// eachHead calls f for each sequence and each of its first n heads, in parallel.
func (p *Pass) eachHead(n, width int, f func(s span, index int)) {
	p.Threads.For(len(p.spans)*n, p.weightCount/len(p.spans)/n*width, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			// Heads are the outer order so that sequences of unequal length share out evenly.
			f(p.spans[i%len(p.spans)], i/len(p.spans))
		}
	})
}

// A few queries are scored at a time, against the keys up to the last of them. That skips
// most of the masked half of the scores. A long sequence takes more at a time, since
// each product must then copy its keys or values.
const shortQueryRows, longQueryRows, longSequence = 32, 128, 256

// An attentionScratch is one thread's buffers.
type attentionScratch struct{ keys, scores kernel.Mat }

var attentionScratches = sync.Pool{New: func() any { return new(attentionScratch) }}

// attend sets a.out, with each token seeing those of its sequence up to itself.
func (p *Pass) attend(a attention) {
	if p.Train {
		a.weights.Resize(1, p.weightCount)
	}
	p.eachHead(a.keyValueHeads*a.group, a.width, func(s span, h int) {
		q, v, out := a.head(a.q, s, h), a.head(a.v, s, h/a.group), a.head(a.out, s, h)
		scratch := attentionScratches.Get().(*attentionScratch)
		defer attentionScratches.Put(scratch)
		scratch.keys.Set(a.head(a.k, s, h/a.group).T())
		queryRows := shortQueryRows
		if s.length > longSequence {
			queryRows = longQueryRows
		}
		for first := 0; first < s.length; first += queryRows {
			rows := min(queryRows, s.length-first)
			seen := first + rows
			scratch.scores.Resize(rows, padded(seen))
			weights := scratch.scores
			if p.Train {
				weights = a.square(s, h).SliceRows(first, rows)
			}
			scores := weights.Slice(0, 0, rows, seen)
			serial.MatMul(scores, q.SliceRows(first, rows), scratch.keys.Slice(0, 0, a.width, seen))
			for t := range rows {
				kernel.Softmax(weights.Row(t), first+t+1, a.scale)
			}
			serial.MatMul(out.SliceRows(first, rows), scores, v.SliceRows(0, seen))
		}
	})
}

// attendBackward sets d.q, d.k and d.v from d.out.
func (p *Pass) attendBackward(a, d attention) {
	d.weights.Resize(1, p.weightCount)
	p.eachHead(a.keyValueHeads, a.width, func(s span, shared int) {
		k, v, dk, dv := a.head(a.k, s, shared), a.head(a.v, s, shared), d.head(d.k, s, shared), d.head(d.v, s, shared)
		// The first head of a group sets dk and dv, and the others add to them.
		accumulate := serial.MatMul
		for h := shared * a.group; h < (shared+1)*a.group; h++ {
			weights, dScores, dOut := a.square(s, h), d.square(s, h), d.head(d.out, s, h)
			accumulate(dv, weights.T(), dOut)
			serial.MatMul(dScores, dOut, v.T())
			for t := range s.length {
				row, w := dScores.Row(t), weights.Row(t)
				kernel.Affine(row, row, a.scale, -a.scale*kernel.Dot(row, w))
				kernel.Mul(row, row, w)
			}
			serial.MatMul(d.head(d.q, s, h), dScores, k)
			accumulate(dk, dScores.T(), a.head(a.q, s, h))
			accumulate = serial.MatMulAdd
		}
	})
}

// padded rounds n up to whole vectors, on which the kernels are fastest.
func padded(n int) int { return (n + 15) &^ 15 }
