package gpt

import "lmcipher/shared/kernel"

// prepared holds what is worked out once from weights that never change.
type prepared struct {
	// factors has each Linear layer's weight, packed, at the index of its tensor.
	factors     []kernel.Mat
	outputLayer kernel.Mat
	// tables is nil if the model's first Linear layer is not tabulated.
	tables *tables
}

// Prepared returns the model's weights in a form that runs forward faster. It takes
// as much memory again, so it suits a small model. It is made at the first call.
func (m *Model) Prepared() *Weights {
	m.prepareOnce.Do(func() {
		w := *m.Weights
		w.prepared = &prepared{factors: make([]kernel.Mat, len(w.Tensors)), outputLayer: w.Head.T().Packed(), tables: newTables(&w)}
		for i, l := range w.Graph {
			if l.Kind == Linear && !w.tabulates(i) {
				w.prepared.factors[l.Weight] = factor(&l, &w).Packed()
			}
		}
		m.preparedWeights = &w
	})
	return m.preparedWeights
}

// OutputLayer returns the C×V right factor that takes hidden states to logits.
func (w *Weights) OutputLayer() kernel.Mat {
	if w.prepared != nil {
		return w.prepared.outputLayer
	}
	return w.Head.T()
}

// forwardFactor returns the right factor of a Linear layer's forward pass.
func (w *Weights) forwardFactor(l *Layer) kernel.Mat {
	if w.prepared != nil {
		return w.prepared.factors[l.Weight]
	}
	return factor(l, w)
}

// In GPT-2's architecture the first Linear layer reads the norm of a token's embedding
// plus a position's. Apart from the norm's division all of that is linear, so the
// layer's result is
//
//	(token[id] + position[t]) / the norm's divisor + constant
//
// With a vocabulary of bytes the tables are small, and spare tiny a ninth of its arithmetic.
type tables struct{ token, position, constant kernel.Mat }

const (
	// tabulatedLayer is that layer's index in the graph.
	tabulatedLayer = 3
	// mostTableRows keeps the tables quick to make, and in the processor's cache.
	mostTableRows = 1024
)

func (w *Weights) tabulates(layer int) bool {
	return layer == tabulatedLayer && w.prepared != nil && w.prepared.tables != nil
}

// newTables returns nil if w has another architecture, or needs too many rows.
func newTables(w *Weights) *tables {
	if w.Type != "gpt2" || w.Vocab+w.Context > mostTableRows {
		return nil
	}
	norm, linear := &w.Graph[tabulatedLayer-1], &w.Graph[tabulatedLayer]
	weight := factor(linear, w)
	tabulate := func(embedding *Layer) kernel.Mat {
		var scaled kernel.Mat
		scaled.Set(w.Tensors[embedding.Weight].Mat)
		for i := range scaled.Rows {
			row := scaled.Row(i)
			kernel.Affine(row, row, 1, -kernel.Sum(row)/float32(len(row)))
			kernel.Mul(row, row, w.Tensors[norm.Weight].Data)
		}
		table := kernel.NewMat(scaled.Rows, weight.Cols)
		serial.MatMul(table, scaled, weight)
		return table
	}
	t := &tables{token: tabulate(&w.Graph[0]), position: tabulate(&w.Graph[1])}
	t.constant.Set(w.Tensors[linear.Bias].Mat)
	serial.MatMulAdd(t.constant, w.Tensors[norm.Bias].Mat, weight)
	return t
}

// lookUp is the tabulated layer. inverses has what its norm multiplied each token by.
func (p *Pass) lookUp(out kernel.Mat, inverses []float32) {
	t := p.weights.prepared.tables
	p.eachRow(out, func(i int) {
		row := out.Row(i)
		copy(row, t.constant.Data)
		kernel.Axpy(row, t.token.Row(int(p.tokens[i])), inverses[i])
		kernel.Axpy(row, t.position.Row(p.positions[i]), inverses[i])
	})
}
