package subspace_test

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// permutation is Π as docs/format.md gives it.
func permutation(s subspace.Stream, length int) []int {
	shift := bits.Len(uint(length-1))/2 + 1
	p := make([]int, length)
	for i := range p {
		x := uint32(i)
		for round := range uint32(3) {
			x = (x*(s.Word(2*round)|1) + s.Word(2*round+1)) % uint32(length)
			x ^= x >> shift
		}
		p[i] = int(x)
	}
	return p
}

// denseRow returns one row of H·G·Π·H·B, with no shortcut and no fast transform.
func denseRow(f *subspace.Fastfood, tensor, row, length, dim int) []float64 {
	signs, shuffle, gaussians := f.Streams(tensor)
	hadamard := func(i, j int) float64 { return float64(1 - 2*(bits.OnesCount(uint(i&j))&1)) }
	out, table := make([]float64, dim), f.Gaussians()
	for i, from := range permutation(shuffle, length) {
		g := hadamard(row, i) * float64(table[gaussians.Word(uint32(i))>>20])
		for j := range min(dim, length) {
			out[j] += g * hadamard(from, j) * (1 - 2*float64(signs.Word(uint32(j/32))>>(j%32)&1))
		}
	}
	return out
}

func TestFastfoodMatchesADenseMatrix(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for _, dim := range []int{5, 100} {
		// Sizes below and above dim, of exactly a power of two, and of several pieces.
		var base, change []gpt.Tensor
		for _, n := range []int{1, 6, 64, 300, 140_000} {
			base, change = append(base, gpt.Tensor{Mat: kernel.NewMat(1, n)}), append(change, gpt.Tensor{Mat: kernel.NewMat(1, n)})
			kernel.Affine(base[len(base)-1].Data, base[len(base)-1].Data, 0, 7)
		}
		theta := make([]float32, dim)
		for i := range theta {
			theta[i] = float32(rng.NormFloat64())
		}
		f := &subspace.Fastfood{Seed: subspace.Seed{byte(dim)}}
		f.Project(3, change, base, theta)
		for k, tensor := range change {
			length := subspace.PowerOfTwo(tensor.Cols)
			for _, row := range []int{0, rng.IntN(tensor.Cols), tensor.Cols - 1} {
				want := 7.0
				for j, entry := range denseRow(f, k, row, length, dim) {
					want += entry * float64(theta[j])
				}
				if got := float64(tensor.Data[row]); !(math.Abs(got-want) < 1e-5*math.Sqrt(float64(length*dim))) {
					t.Errorf("dim %d, %d weights: weight %d is %g, want %g", dim, tensor.Cols, row, got, want)
				}
			}
		}
		// The paper's learning rates rest on this scale.
		big := change[len(change)-1].Data
		kernel.Affine(big, big, 1, -7)
		want := float64(subspace.PowerOfTwo(len(big))) * float64(kernel.Dot(theta, theta))
		if got := float64(kernel.Dot(big, big)) / float64(len(big)); math.Abs(got/want-1) > 0.05 {
			t.Errorf("dim %d: a change's variance is %g, want L·|θ|² = %g", dim, got, want)
		}
	}
}

func TestFastfoodPermutes(t *testing.T) {
	for length := 1; length <= 1<<16; length *= 2 {
		if p := slices.Sorted(slices.Values(permutation(subspace.Seed{1}.Stream(length), length))); len(slices.Compact(p)) != length {
			t.Errorf("Π of %d repeats a place", length)
		}
	}
}

func TestFastfoodTranspose(t *testing.T) {
	for _, dim := range []int{3, 37, 1000} {
		checkTranspose(t, &subspace.Fastfood{Seed: subspace.Seed{2}}, dim)
	}
}

func TestGaussiansAreTheSameEverywhere(t *testing.T) {
	var square float64
	for j, g := range new(subspace.Fastfood).Gaussians() {
		g *= 4096 // to the format's fixed point, exactly
		exact := 4096 * math.Sqrt2 * math.Erfinv(float64(2*j+1)/4096-1)
		if math.Abs(exact-float64(g)) > 0.5-1e-5 {
			t.Errorf("quantile %d is %f, too near a half to round safely", j, exact)
		}
		square += float64(g) * float64(g)
	}
	if variance := square / (1 << 36); math.Abs(variance-1) > 1e-3 {
		t.Errorf("the variance is %g", variance)
	}
}
