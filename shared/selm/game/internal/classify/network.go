package classify

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"

	"lmcipher/shared/kernel"
)

const (
	// The paper's settings. Patience is the number of epochs that may pass without a better loss.
	networkDropout = 0.1
	networkDecay   = 0.1
	batchSize      = 32
	patience       = 5
	maxEpochs      = 10_000
	// negligibleLoss is the mean log loss, in nats, below which training ends. [Network] says why.
	negligibleLoss = 0.01
	// updateRows is how many rows of the first layer are updated at a time, so that
	// their gradient never leaves the cache.
	updateRows = 48
)

// Network returns a feed-forward network on standardised columns, with one layer
// of so many ReLU units and dropout 0.1. It minimises the log loss by AdamW, at rate
// 3e-4 with decay 0.1, in batches of 32. A score is the log odds of true.
//
// As in the paper, training ends after five epochs without a better training loss,
// or after 10,000. Unlike the paper's, it also ends once that loss is below 0.01:
// 800 rows of 10,000 columns are learnt by heart in three epochs, and the loss then
// creeps down for dozens more, with no gain on the test rows. A last batch of under
// 32 rows is not dropped.
func Network(units int) Classifier {
	return func(ctx context.Context, p Problem) ([]float64, error) {
		if units < 1 {
			return nil, fmt.Errorf("a network cannot have %d units", units)
		}
		if err := p.check(ctx); err != nil {
			return nil, err
		}
		n, x := len(p.Train), p.standardised()
		net := newNetwork(x.Cols, units, p.Seed, p.Threads)
		order := finalFold(n, 0).train
		best, bestEpoch := math.Inf(1), 0
		for epoch := 0; epoch < maxEpochs && epoch <= bestEpoch+patience && best >= negligibleLoss; epoch++ {
			net.rng.Shuffle(n, func(i, j int) { order[i], order[j] = order[j], order[i] })
			loss, err := net.epoch(ctx, x, p.Labels, order)
			if err != nil {
				return nil, err
			}
			if loss < best {
				best, bestEpoch = loss, epoch
			}
		}
		return net.forward(x.SliceRows(n, len(p.Queries)), 0), nil
	}
}

// A network has d inputs and h units, and works on b rows at a time.
type network struct {
	weights, biases     parameter // d×h and h
	outWeights, outBias parameter // h and 1
	dropout, decay      float64
	steps               int
	rng                 *rand.Rand
	threads             kernel.Threads

	batch  kernel.Mat   // b×d
	hidden kernel.Mat   // b×h: the units' outputs, and then the gradient at their inputs
	blocks []kernel.Mat // updateRows×h for each thread
}

// newNetwork starts each layer uniform within ±1/√inputs, as PyTorch does.
func newNetwork(d, h int, seed uint64, threads kernel.Threads) *network {
	rng := rand.New(rand.NewPCG(seed, 0))
	uniform := func(size, inputs int) parameter {
		values, bound := make([]float32, size), float32(1/math.Sqrt(float64(inputs)))
		for i := range values {
			values[i] = bound * (2*rng.Float32() - 1)
		}
		return newParameter(values)
	}
	return &network{
		weights: uniform(d*h, d), biases: uniform(h, d), outWeights: uniform(h, h), outBias: uniform(1, h),
		dropout: networkDropout, decay: networkDecay,
		rng: rng, threads: threads, blocks: make([]kernel.Mat, max(threads, 1)),
	}
}

// epoch trains on the rows of x in the given order, and returns their mean loss.
func (net *network) epoch(ctx context.Context, x kernel.Mat, labels []bool, order []int) (float64, error) {
	loss := 0.0
	for start := 0; start < len(order) && ctx.Err() == nil; start += batchSize {
		rows := order[start:min(start+batchSize, len(order))]
		net.batch.Resize(len(rows), x.Cols)
		for i, row := range rows {
			copy(net.batch.Row(i), x.Row(row))
		}
		scoreGradients := make([]float32, len(rows))
		for i, score := range net.forward(net.batch, net.dropout) {
			y := float64(class(labels[rows[i]]))
			loss += max(score, 0) - y*score + math.Log1p(math.Exp(-math.Abs(score)))
			scoreGradients[i] = float32((sigmoid(score) - y) / float64(len(rows)))
		}
		net.backward(scoreGradients)
	}
	return loss / float64(len(order)), ctx.Err()
}

// forward scores the rows of x, zeroing each unit with probability dropout.
func (net *network) forward(x kernel.Mat, dropout float64) []float64 {
	h := len(net.biases.values)
	net.hidden.Resize(x.Rows, h)
	net.threads.MatMul(net.hidden, x, kernel.View(net.weights.values, x.Cols, h))
	scores, dropoutScale := make([]float64, x.Rows), float32(1/(1-dropout))
	for i := range scores {
		row := net.hidden.Row(i)
		for j, bias := range net.biases.values {
			row[j] = dropoutScale * max(row[j]+bias, 0)
			if net.rng.Float64() < dropout {
				row[j] = 0
			}
		}
		scores[i] = float64(kernel.Dot(row, net.outWeights.values) + net.outBias.values[0])
	}
	return scores
}

// backward takes one step, given the gradient of the loss with respect to each score of the batch.
func (net *network) backward(scoreGradients []float32) {
	d, h := net.batch.Cols, net.hidden.Cols
	outGradient, biasGradient := make([]float32, h), make([]float32, h)
	for i, gradient := range scoreGradients {
		row := net.hidden.Row(i)
		kernel.Axpy(outGradient, row, gradient)
		gradient /= float32(1 - net.dropout)
		for j, weight := range net.outWeights.values {
			if row[j] > 0 {
				row[j] = gradient * weight
			}
		}
		kernel.Axpy(biasGradient, row, 1)
	}
	net.steps++
	step := newAdamStep(net.steps, net.decay)
	step.apply(net.outWeights, 0, outGradient)
	step.apply(net.outBias, 0, []float32{kernel.Sum(scoreGradients)})
	step.apply(net.biases, 0, biasGradient)
	net.threads.Each((d+updateRows-1)/updateRows, func(worker, part int) {
		first, block := part*updateRows, &net.blocks[worker]
		block.Resize(min(updateRows, d-first), h)
		kernel.Threads(1).MatMul(*block, net.batch.T().SliceRows(first, block.Rows), net.hidden)
		step.apply(net.weights, first*h, block.Data)
	})
}
