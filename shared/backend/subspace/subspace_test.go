package subspace_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
)

func smallConfig() gpt.Config {
	c := gpt.GPT2()
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner = 256, 25_000, 6, 1, 2, 50 // wpe spans several pieces
	return c
}

func TestSparseGivesEachWeightOneSignedCoordinate(t *testing.T) {
	const dim = 37 // shorter than some rows, so that they wrap more than once
	theta := make([]float32, dim)
	for i := range theta {
		theta[i] = float32(i+1) / subspace.Sparse{}.Scale()
	}
	w := gpt.NewWeights(smallConfig())
	subspace.Sparse{Seed: subspace.Seed{1}}.Project(2, w.Backbone(), gpt.NewWeights(w.Config).Backbone(), theta)
	seen := map[float32]bool{}
	for _, x := range w.Data {
		if size := math.Abs(float64(x)); size != math.Round(size) || size < 1 || size > dim {
			t.Fatalf("a weight moved by %g", x)
		}
		seen[x] = true
	}
	if len(seen) != 2*dim {
		t.Errorf("%d of the %d signed coordinates are used", len(seen), 2*dim)
	}
}

func checkTranspose(t *testing.T, backbone subspace.Backbone, dim int) {
	t.Helper()
	rng := rand.New(rand.NewPCG(1, 1))
	theta, back := make([]float32, dim), make([]float32, dim)
	for i := range theta {
		theta[i], back[i] = float32(rng.NormFloat64()), 99
	}
	c := smallConfig()
	change, grad := gpt.NewWeights(c), gpt.RandomWeights(c, 2)
	backbone.Project(3, change.Backbone(), gpt.NewWeights(c).Backbone(), theta)
	backbone.Transpose(3, back, grad.Backbone())
	left, right := float64(kernel.Dot(change.Data, grad.Data)), float64(kernel.Dot(theta, back))
	if !(math.Abs(left-right) < 1e-4*math.Abs(left)) {
		t.Errorf("dim %d: <Pθ, g> = %g but <θ, Pᵀg> = %g", dim, left, right)
	}
}

func TestSparseTranspose(t *testing.T) {
	for _, dim := range []int{1, 37, 1000} {
		checkTranspose(t, subspace.Sparse{Seed: subspace.Seed{2}}, dim)
	}
}

func TestVotesHaveTheSizeOfTheGain(t *testing.T) {
	head := subspace.Head{Seed: subspace.Seed{3}, Rank: 8, Features: 150, Gain: 100}
	var down, offsets kernel.Mat
	head.DownProjection(&down, 70)
	head.Offsets(&offsets, 1)
	// For a unit state and random signs of Θ, this is a bit logit's expected square.
	if square := kernel.Dot(down.Data, down.Data) + kernel.Dot(offsets.Data, offsets.Data); math.Abs(float64(square)-1e4) > 1 {
		t.Errorf("a bit logit's variance is %g, want 10000", square)
	}
	if mean := kernel.Sum(down.Data) / kernel.Max(down.Data) / 150 / 70; math.Abs(float64(mean)) > 0.04 {
		t.Errorf("the signs have mean %g", mean)
	}
}

// These are the values in docs/format.md, which a separate implementation of that page computed.
func TestTheFormatsWorkedValues(t *testing.T) {
	if s := (subspace.Seed{}).Stream(0); s.Word(0) != 0xc1e729 || s.Word(1) != 0x57bf992f {
		t.Errorf("the words are %#x and %#x", s.Word(0), s.Word(1))
	}
	theta := make([]float32, 100)
	for i := range theta {
		theta[i] = float32(i+1) / 100
	}
	want := map[int][2]float64{0: {-0.00398438, -311.507}, 22: {-7.8125e-05, 1660.56}, 27: {-0.00546875, 40.5898}}
	for i, backbone := range []subspace.Backbone{subspace.Sparse{}, &subspace.Fastfood{}} {
		change := gpt.NewWeights(tiny.Model().Config)
		backbone.Project(2, change.Backbone(), gpt.NewWeights(change.Config).Backbone(), theta)
		for k, values := range want {
			if data := change.Tensors[k].Data; !(math.Abs(float64(data[len(data)-1])/values[i]-1) < 1e-4) {
				t.Errorf("%T: %s ends in %g, want %g", backbone, change.Tensors[k].Name, data[len(data)-1], values[i])
			}
		}
	}
}
