package gpt

import (
	"math"

	"lmcipher/shared/kernel"
)

// serial runs the products within one attention head, since threads take a head each.
const serial = kernel.Threads(1)

// A span is the rows of one sequence, and where its heads' attention weights start.
type span struct{ row, length, weights int }

// head is the view that one attention head has of one sequence.
type head struct {
	span
	index, width int
}

// of returns the head's T×width columns in the part-th C columns of m.
func (h head) of(m kernel.Mat, part, c int) kernel.Mat {
	return m.Slice(h.row, part*c+h.index*h.width, h.length, h.width)
}

// qkv splits an N×3C matrix into the head's queries, keys and values.
func (h head) qkv(m kernel.Mat) (q, k, v kernel.Mat) {
	c := m.Cols / 3
	return h.of(m, 0, c), h.of(m, 1, c), h.of(m, 2, c)
}

// square returns the head's T×T part of a layer's attention weights.
func (h head) square(all kernel.Mat) kernel.Mat {
	return kernel.View(all.Data[h.weights+h.index*h.length*h.length:], h.length, h.length)
}

func (p *Pass) eachHead(f func(head)) {
	c := p.weights.Config
	p.Threads.For(len(p.spans)*c.Heads, p.weightCount/len(p.spans)*c.Width/c.Heads, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			// Heads are the outer order so that sequences of unequal length share out evenly.
			f(head{p.spans[i%len(p.spans)], i / len(p.spans), c.Width / c.Heads})
		}
	})
}

// attend sets a.attended (N×C) from a.qkv (N×3C), each token seeing those up to itself.
func (p *Pass) attend(layer int, a *layerState) {
	a.attention.Resize(1, p.weightCount)
	scale := p.weights.AttentionScale(layer)
	p.eachHead(func(h head) {
		q, k, v := h.qkv(a.qkv)
		weights := h.square(a.attention)
		serial.MatMul(weights, q, k.T())
		for t := range h.length {
			softmax(weights.Row(t), t+1, scale)
		}
		serial.MatMul(h.of(a.attended, 0, 0), weights, v)
	})
}

// attendBackward sets dQKV (N×3C) from dAttended (N×C).
func (p *Pass) attendBackward(layer int, a *layerState, dQKV *kernel.Mat, dAttended kernel.Mat) {
	dQKV.Resize(a.qkv.Rows, a.qkv.Cols)
	p.dAttention.Resize(1, p.weightCount)
	scale := p.weights.AttentionScale(layer)
	p.eachHead(func(h head) {
		q, k, v := h.qkv(a.qkv)
		dq, dk, dv := h.qkv(*dQKV)
		weights, d, dOut := h.square(a.attention), h.square(p.dAttention), h.of(dAttended, 0, 0)
		serial.MatMul(dv, weights.T(), dOut)
		serial.MatMul(d, dOut, v.T())
		for t := range h.length {
			row, w := d.Row(t), weights.Row(t)
			kernel.Affine(row, row, scale, -scale*kernel.Dot(row, w))
			kernel.Mul(row, row, w)
		}
		serial.MatMul(dq, d, k)
		serial.MatMul(dk, d.T(), q)
	})
}

// padded rounds n up to whole vectors, on which the kernels are fastest.
func padded(n int) int { return (n + 15) &^ 15 }

// softmax replaces the first n scores of row by the softmax of scale times
// them, and the rest by zeros.
func softmax(row []float32, n int, scale float32) {
	x := row[:min(padded(n), len(row))]
	for i := n; i < len(x); i++ {
		x[i] = -math.MaxFloat32
	}
	kernel.Affine(x, x, scale, 0)
	kernel.Affine(x, x, 1/kernel.ExpSum(x, kernel.Max(x)), 0)
	clear(row[n:])
}
