package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

var rowLengths = []int{1, 7, 16, 17, 32, 48, 63, 64, 160, shortRow, shortRow + 30}

func mustBeNear(t *testing.T, what string, n int, got, want []float32, tolerance float64) {
	t.Helper()
	for i := range want {
		if !near(got[i], want[i], tolerance) {
			t.Fatalf("%s of %d: element %d is %g, want %g", what, n, i, got[i], want[i])
		}
	}
}

func TestCombineAndColumnDotsMatchTheDefinition(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(13, 14))
		for _, cols := range rowLengths {
			for _, rows := range []int{1, 2, 5, 32, 39} {
				// The extra elements catch writes past the end.
				m, other, weights, got := padded(rng, rows, cols, false), padded(rng, rows, cols, false), noise(rng, rows, 1), noise(rng, cols+block, 1)
				want := definedProduct(Mat{Data: got, Rows: 1, Cols: cols}, View(weights, 1, rows), m, true)
				m.Combine(got, weights)
				mustBeNear(t, "Combine", cols, got, want, 1e-5)

				for i := range rows {
					mulAddPlain(want, m.Row(i), other.Row(i), want)
				}
				m.ColumnDots(got, &other)
				mustBeNear(t, "ColumnDots", cols, got, want, 2e-5)
			}
		}
	})
}

func TestSoftmaxMatchesTheDefinition(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng, nan := rand.New(rand.NewPCG(15, 16)), float32(math.NaN())
		for _, n := range rowLengths {
			for _, spare := range []int{0, 1, 40} {
				// What follows the first n must not count, whatever it is.
				row, want := append(noise(rng, n, 30), slices.Repeat([]float32{nan, 1e30}, spare)...), make([]float32, n+2*spare)
				for i, x := range row[:n] {
					var sum float64
					for _, y := range row[:n] {
						sum += math.Exp(0.2 * float64(y-x))
					}
					want[i] = float32(1 / sum)
				}
				Softmax(row, n, 0.2)
				if mustBeNear(t, "Softmax", n, row, want, 2e-6); slices.ContainsFunc(row[n:], func(x float32) bool { return x != 0 }) {
					t.Fatalf("Softmax of %d leaves %v", n, row[n:])
				}
				row[n/2] = nan
				if Softmax(row, n, 0.2); !math.IsNaN(float64(row[0])) {
					t.Fatalf("Softmax of %d hides a NaN", n)
				}
			}
		}
	})
}

func TestNormaliseMatchesTheDefinition(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(17, 18))
		for _, n := range rowLengths {
			for _, centred := range []bool{false, true} {
				x, got := noise(rng, n, 2), noise(rng, n+block, 1)
				affinePlain(x, x, 1, 3)
				var mean, square float64
				if centred {
					mean = float64(sumPlain(x)) / float64(n)
				}
				for _, v := range x {
					square += math.Pow(float64(v)-mean, 2) / float64(n)
				}
				inverse, want := 1/math.Sqrt(square+0.5), slices.Clone(got)
				affinePlain(want, x, float32(inverse), float32(-mean*inverse))
				if returned := Normalise(got, x, centred, 0.5); !near(returned, float32(inverse), 1e-6) {
					t.Fatalf("Normalise of %d returns %g, want %g", n, returned, inverse)
				}
				mustBeNear(t, "Normalise", n, got, want, 5e-6)
			}
		}
	})
}

func TestPackingAndABiasLeaveAProductAsItIs(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(19, 20))
		for _, rows := range []int{1, 2, 3, 4, 5, 6, 11, 50} {
			for i, shape := range [][2]int{{5, 32}, {18, 64}, {67, 96}, {9, 35}} {
				a, b, bias := padded(rng, rows, shape[0], false), padded(rng, shape[0], shape[1], i == 1), noise(rng, shape[1], 1)
				got := padded(rng, rows, b.Cols, false)
				want := definedProduct(got, a, b, true)
				Threads(3).MatMulAdd(got, a, b.Packed())
				mustBeNear(t, "a packed product", rows, got.Data, want, 5e-5)

				for i := range rows {
					copy(got.Row(i), bias)
				}
				want = definedProduct(got, a, b, true)
				affinePlain(got.Row(0), got.Row(0), 0, 99)
				Threads(3).MatMulBias(got, a, b.Packed(), bias)
				mustBeNear(t, "a product with a bias", rows, got.Data, want, 5e-5)
			}
		}
	})
}
