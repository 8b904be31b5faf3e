package classify

import (
	"context"
	"math"
	"math/rand/v2"

	"lmcipher/shared/kernel"
)

// svmTrials is the number of settings that the paper's random search tries.
const svmTrials = 100

// A setting is one choice of hyperparameters. The linear kernel ignores Gamma.
type setting struct {
	Kernel   string
	C, Gamma float64
}

// SVM is a soft-margin support vector machine on standardised columns. It draws
// 100 settings from the seed and keeps the best by cross-validation: C log-uniform
// on [1e-3, 10], γ log-uniform on [1e-4, 1e-3], and an RBF, linear, sigmoid or cubic
// kernel with no offset. Columns are standardised once, over all training rows, so
// that one Gram matrix serves every setting and fold. A score is the decision value.
func SVM(ctx context.Context, p Problem) ([]float64, error) {
	if err := p.check(ctx); err != nil {
		return nil, err
	}
	scores, _, err := searchSVM(ctx, p, drawSettings(p.Seed))
	return scores, err
}

func drawSettings(seed uint64) []setting {
	rng := rand.New(rand.NewPCG(seed, 0))
	logUniform := func(lo, hi float64) float64 { return lo * math.Pow(hi/lo, rng.Float64()) }
	kernels := []string{"rbf", "linear", "sigmoid", "poly"}
	settings := make([]setting, svmTrials)
	for i := range settings {
		settings[i] = setting{kernels[rng.IntN(len(kernels))], logUniform(1e-3, 10), logUniform(1e-4, 1e-3)}
	}
	return settings
}

// searchSVM returns the scores of the best setting, and the accuracy of each.
func searchSVM(ctx context.Context, p Problem, settings []setting) (scores, accuracies []float64, err error) {
	g, err := newGram(ctx, p.standardised(), p.Threads)
	if err != nil {
		return nil, nil, err
	}
	n, allFolds := len(p.Train), stratify(p.Labels)
	accuracies = make([]float64, len(settings))
	scratch := make([]kernel.Mat, max(p.Threads, 1))
	p.Threads.Each(len(settings), func(worker, i int) {
		if ctx.Err() != nil {
			return
		}
		k := &scratch[worker]
		settings[i].kernelMatrix(k, g[:n])
		for _, f := range allFolds {
			accuracies[i] += f.accuracy(fitSVM(ctx, *k, p.Labels, f, settings[i].C), p.Labels) / folds
		}
	})
	best := settings[firstBest(accuracies)]
	best.kernelMatrix(&scratch[0], g)
	scores = fitSVM(ctx, scratch[0], p.Labels, finalFold(n, len(p.Queries)), best.C)
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	}
	return scores, accuracies, nil
}

// kernelMatrix sets k to the kernel's value for each pair of g's rows.
func (s setting) kernelMatrix(k *kernel.Mat, g gram) {
	k.Resize(len(g), len(g))
	for i := range g {
		for j, v := range g[i][:i+1] {
			switch s.Kernel {
			case "rbf":
				v = math.Exp(-s.Gamma * g.squaredDistance(i, j))
			case "sigmoid":
				v = math.Tanh(s.Gamma * v)
			case "poly":
				v *= s.Gamma
				v *= v * v
			}
			k.Data[i*k.Stride+j], k.Data[j*k.Stride+i] = float32(v), float32(v)
		}
	}
}

// fitSVM trains on a fold's training rows and scores its test rows. The scores mean
// nothing if the context has ended.
func fitSVM(ctx context.Context, k kernel.Mat, labels []bool, f fold, c float64) []float64 {
	d := newDual(k, labels, f.train, c)
	bias := d.solve(ctx)
	scores := make([]float64, len(f.test))
	for i, row := range f.test {
		scores[i] = bias + d.output(row)
	}
	return scores
}
