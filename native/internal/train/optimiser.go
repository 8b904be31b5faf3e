package train

import (
	"math"
	"strings"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// An optimiser updates the blocks' matrices with Muon (Jordan et al., 2024),
// and the embeddings, gains and biases with Adam.
type optimiser struct {
	weights, mean, square *gpt.Weights
	scratch               []orthogonaliser
	steps                 int
}

const (
	muonMomentum    = 0.95
	muonWeightDecay = 0.05
	adamRateFactor  = 0.4 // Adam's learning rate, as a share of Muon's
	adamBeta1       = 0.9
	adamBeta2       = 0.98
)

func newOptimiser(w *gpt.Weights) *optimiser {
	return &optimiser{
		weights: w, mean: gpt.NewWeights(w.Config), square: gpt.NewWeights(w.Config),
		scratch: make([]orthogonaliser, len(w.Tensors)),
	}
}

// step updates the weights along grad, which it overwrites.
func (o *optimiser) step(grad *gpt.Weights, rate float64) {
	o.steps++
	kernel.AllThreads().For(len(grad.Tensors), len(grad.Data), func(lo, hi int) {
		for i := lo; i < hi; i++ {
			if g := grad.Tensors[i]; g.Vector || !strings.HasPrefix(g.Name, "h.") {
				o.adam(i, g.Data, adamRateFactor*rate)
			} else {
				o.muon(i, g.Mat, rate)
			}
		}
	})
}

func (o *optimiser) adam(i int, grad []float32, rate float64) {
	w, mean, square := o.weights.Tensors[i].Data, o.mean.Tensors[i].Data, o.square.Tensors[i].Data
	t := float64(o.steps)
	size := float32(rate * math.Sqrt(1-math.Pow(adamBeta2, t)) / (1 - math.Pow(adamBeta1, t)))
	for j, g := range grad {
		mean[j] += (1 - adamBeta1) * (g - mean[j])
		square[j] += (1 - adamBeta2) * (g*g - square[j])
		w[j] -= size * mean[j] / (float32(math.Sqrt(float64(square[j]))) + 1e-9)
	}
}

// muon moves a matrix along its Nesterov momentum with all singular values made about equal.
func (o *optimiser) muon(i int, grad kernel.Mat, rate float64) {
	w, mean := o.weights.Tensors[i].Data, o.mean.Tensors[i].Data
	kernel.Affine(mean, mean, muonMomentum, 0)
	kernel.Axpy(mean, grad.Data, 1)
	kernel.Axpy(grad.Data, mean, muonMomentum)
	o.scratch[i].run(grad)
	kernel.Affine(w, w, float32(1-rate*muonWeightDecay), 0)
	kernel.Axpy(w, grad.Data, float32(-rate*math.Sqrt(max(1, float64(grad.Cols)/float64(grad.Rows)))))
}

type orthogonaliser struct{ gram, poly, next kernel.Mat }

// run applies five steps of Muon's quintic Newton-Schulz iteration to x.
func (s *orthogonaliser) run(x kernel.Mat) {
	const a, b, c = 3.4445, -4.7750, 2.0315
	const one = kernel.Threads(1)
	side := min(x.Rows, x.Cols)
	s.gram.Resize(side, side)
	s.poly.Resize(side, side)
	s.next.Resize(x.Rows, x.Cols)
	kernel.Affine(x.Data, x.Data, 1/(float32(math.Sqrt(float64(kernel.Dot(x.Data, x.Data))))+1e-12), 0)

	// The polynomial goes on whichever side makes it the smaller matrix.
	first, second, left, right := x, x.T(), s.poly, x
	if x.Rows > x.Cols {
		first, second, left, right = x.T(), x, x, s.poly
	}
	for range 5 {
		one.MatMul(s.gram, first, second)
		one.MatMul(s.poly, s.gram, s.gram)
		kernel.Affine(s.poly.Data, s.poly.Data, c, 0)
		kernel.Axpy(s.poly.Data, s.gram.Data, b)
		one.MatMul(s.next, left, right)
		kernel.Affine(x.Data, x.Data, a, 0)
		kernel.Axpy(x.Data, s.next.Data, 1)
	}
}
