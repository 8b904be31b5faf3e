package gpt

import (
	"slices"

	"lmcipher/shared/kernel"
)

// rowCost is what an element-wise pass costs for each element, in the multiply-adds
// of a matrix product that take as long.
const rowCost = 16

// eachRow calls f with the number of each of m's rows, in parallel.
func (p *Pass) eachRow(m kernel.Mat, f func(i int)) {
	p.Threads.For(m.Rows, rowCost*m.Cols, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			f(i)
		}
	})
}

// eachRun calls f with ranges of m.Data that are whole rows, in parallel. m has no gaps between its rows.
func (p *Pass) eachRun(m kernel.Mat, f func(lo, hi int)) {
	p.Threads.For(m.Rows, rowCost*m.Cols, func(lo, hi int) { f(lo*m.Cols, hi*m.Cols) })
}

// tableRow returns the row of an embedding that token number i uses.
func (p *Pass) tableRow(l *Layer, i int) int {
	if l.Kind == PositionEmbedding {
		return p.positions[i]
	}
	return int(p.tokens[i])
}

func (p *Pass) embed(l *Layer, out kernel.Mat) {
	table := p.weights.Tensors[l.Weight]
	p.branch.Resize(1, out.Cols)
	for i := range out.Rows {
		if l.Adds {
			table.ReadRow(p.branch.Data, p.tableRow(l, i))
			kernel.Axpy(out.Row(i), p.branch.Data, 1)
		} else {
			table.ReadRow(out.Row(i), p.tableRow(l, i))
		}
	}
}

func (p *Pass) embedBackward(l *Layer, grad *Weights, dOut kernel.Mat) {
	table := grad.Tensors[l.Weight]
	if l.Kind == PositionEmbedding {
		clear(table.Data)
	}
	for i := range dOut.Rows {
		kernel.Axpy(table.Row(p.tableRow(l, i)), dOut.Row(i), 1)
	}
}

// factor returns a linear layer's weight, or its gradient, with a row for each input.
func factor(l *Layer, w *Weights) kernel.Mat {
	if l.Transposed {
		return w.Tensors[l.Weight].T()
	}
	return w.Tensors[l.Weight].Mat
}

func (p *Pass) linear(l *Layer, out, x kernel.Mat) {
	// The residual stream has large values, onto which small terms would be rounded
	// one by one. So the product is finished before it is added.
	y := out
	if l.Adds {
		p.branch.Resize(out.Rows, out.Cols)
		y = p.branch
	}
	if l.Bias == 0 {
		p.Threads.MatMul(y, x, p.weights.forwardFactor(l))
	} else {
		p.Threads.MatMulBias(y, x, p.weights.forwardFactor(l), p.weights.Tensors[l.Bias].Data)
	}
	if l.Adds {
		p.eachRun(out, func(lo, hi int) { kernel.Axpy(out.Data[lo:hi], y.Data[lo:hi], 1) })
	}
}

func (p *Pass) linearBackward(l *Layer, grad *Weights, dx, x, dy kernel.Mat) {
	if l.InputShared {
		p.Threads.MatMulAdd(dx, dy, factor(l, p.weights).T())
	} else {
		p.Threads.MatMul(dx, dy, factor(l, p.weights).T())
	}
	if dWeight := grad.Tensors[l.Weight].Mat; l.Transposed {
		p.Threads.MatMul(dWeight, dy.T(), x)
	} else {
		p.Threads.MatMul(dWeight, x.T(), dy)
	}
	sumRows(grad, l.Bias, dy)
}

// sumRows sets the gradient of a bias, if there is one, from that of its layer's output.
func sumRows(grad *Weights, bias int, dOut kernel.Mat) {
	if bias == 0 {
		return
	}
	sum := grad.Tensors[bias].Data
	clear(sum)
	for i := range dOut.Rows {
		kernel.Axpy(sum, dOut.Row(i), 1)
	}
}

// groups views m with a row for each group of width columns.
func groups(m kernel.Mat, width int) kernel.Mat { return m.Reshape(m.Rows*m.Cols/width, width) }

// norm saves what normBackward needs in s, if it is told to keep it.
func (p *Pass) norm(l *Layer, s *layerState, out kernel.Mat, keep bool) {
	w, normalised := p.weights, out
	gain := w.Tensors[l.Weight].Data
	if keep {
		s.normalised.Resize(out.Rows, out.Cols)
		s.inverses.Resize(out.Rows, out.Cols/len(gain))
		normalised = s.normalised
	}
	x, normalised, out := groups(s.in[0], len(gain)), groups(normalised, len(gain)), groups(out, len(gain))
	p.eachRow(x, func(i int) {
		n := normalised.Row(i)
		inverse := kernel.Normalise(n, x.Row(i), l.Centred, w.Epsilon)
		if l.Bias == 0 {
			kernel.Mul(out.Row(i), n, gain)
		} else {
			kernel.MulAdd(out.Row(i), n, gain, w.Tensors[l.Bias].Data)
		}
		if keep {
			s.inverses.Data[i] = inverse
		}
	})
}

// normBackward takes the gradients of the output and, unless dNormalised is empty,
// of s.normalised. It overwrites dOut.
func (p *Pass) normBackward(l *Layer, s *layerState, grad *Weights, dx, dOut, dNormalised kernel.Mat) {
	gain, dGain := p.weights.Tensors[l.Weight].Data, grad.Tensors[l.Weight].Data
	if !l.InputShared {
		clear(dx.Data)
	}
	dx, dOut, normalised := groups(dx, len(gain)), groups(dOut, len(gain)), groups(s.normalised, len(gain))
	sumRows(grad, l.Bias, dOut)
	clear(dGain)
	for i := range dOut.Rows {
		kernel.MulAdd(dGain, dOut.Row(i), normalised.Row(i), dGain)
	}
	width := float32(len(gain))
	p.eachRow(dx, func(i int) {
		d, n := dOut.Row(i), normalised.Row(i)
		kernel.Mul(d, d, gain)
		if dNormalised.Rows > 0 {
			kernel.Axpy(d, dNormalised.Row(i), 1)
		}
		along := kernel.Dot(d, n) / width
		if l.Centred {
			kernel.Affine(d, d, 1, -kernel.Sum(d)/width)
		}
		kernel.Axpy(d, n, -along)
		kernel.Axpy(dx.Row(i), d, s.inverses.Data[i])
	})
}

// rotate is a Rotary layer, or its backward pass if direction is -1.
func (p *Pass) rotate(x kernel.Mat, direction float32) {
	if needed := slices.Max(p.positions) + 1; p.anglesOf != p.weights.Config || p.angles.Rows < needed {
		// Decoding needs one more row with each token, so the table doubles.
		p.angles, p.anglesOf = p.weights.RotaryTable(2*needed), p.weights.Config
	}
	p.eachRow(x, func(i int) { rotate(x.Row(i), p.angles.Row(p.positions[i]), direction) })
}

func (p *Pass) activate(l *Layer, s *layerState, out kernel.Mat) {
	f := activations[p.weights.Activation]
	p.eachRow(out, func(i int) {
		row := out.Row(i)
		if f.forward(row, s.in[0].Row(i)); len(l.In) > 1 {
			kernel.Mul(row, row, s.in[1].Row(i))
		}
	})
}

func (p *Pass) activateBackward(l *Layer, s *layerState, dIn [3]kernel.Mat, dOut kernel.Mat) {
	f := activations[p.weights.Activation]
	p.eachRow(dOut, func(i int) {
		x, dx, d := s.in[0].Row(i), dIn[0].Row(i), dOut.Row(i)
		if len(l.In) > 1 {
			dFactor := dIn[1].Row(i)
			f.forward(dFactor, x)
			kernel.Mul(dFactor, dFactor, d)
			kernel.Mul(dx, d, s.in[1].Row(i))
		} else {
			copy(dx, d)
		}
		f.backward(dx, x)
	})
}
