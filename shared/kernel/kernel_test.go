package kernel

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// onEverySet runs test with each set that this processor has, and reports the
// others as skipped.
func onEverySet(t *testing.T, test func(t *testing.T)) {
	sets := append(vectorSets(), plain)
	for _, name := range []string{"avx512", "avx2", "neon", "simd128", "plain"} {
		t.Run(name, func(t *testing.T) {
			i := slices.IndexFunc(sets, func(s set) bool { return s.name == name })
			if i < 0 {
				t.Skip("not on this processor")
			}
			defer func(old set) { active = old }(active)
			active = sets[i]
			test(t)
		})
	}
}

func noise(rng *rand.Rand, n int, scale float64) []float32 {
	x := make([]float32, n)
	for i := range x {
		x[i] = float32(rng.NormFloat64() * scale)
	}
	return x
}

// near is false for NaN.
func near(got, want float32, tolerance float64) bool {
	return got == want || math.Abs(float64(got-want)) <= tolerance*(1+math.Abs(float64(want)))
}

func TestVectorKernelsMatchThePlainOnes(t *testing.T) {
	type call func(dst, x, y []float32) float32
	void := func(f func(dst, x, y []float32)) call {
		return func(dst, x, y []float32) float32 { f(dst, x, y); return 0 }
	}
	cases := map[string][2]call{
		"axpy":         {void(func(d, x, _ []float32) { Axpy(d, x, -0.7) }), void(func(d, x, _ []float32) { axpyPlain(d, x, -0.7) })},
		"affine":       {void(func(d, x, _ []float32) { Affine(d, x, 0.3, 2) }), void(func(d, x, _ []float32) { affinePlain(d, x, 0.3, 2) })},
		"mul":          {void(Mul), void(mulPlain)},
		"mulAdd":       {void(func(d, x, y []float32) { MulAdd(d, x, y, d) }), void(func(d, x, y []float32) { mulAddPlain(d, x, y, d) })},
		"pairMax":      {void(PairMax), void(pairMaxPlain)},
		"sum":          {func(_, x, _ []float32) float32 { return Sum(x) }, func(_, x, _ []float32) float32 { return sumPlain(x) }},
		"dot":          {func(_, x, y []float32) float32 { return Dot(x, y) }, func(_, x, y []float32) float32 { return dotPlain(x, y) }},
		"max":          {func(_, x, _ []float32) float32 { return Max(x) }, func(_, x, _ []float32) float32 { return maxPlain(x) }},
		"expSum":       {func(d, _, _ []float32) float32 { return ExpSum(d, 1.5) }, func(d, _, _ []float32) float32 { return expSumPlain(d, 1.5) }},
		"gate":         {void(func(d, x, _ []float32) { SigmoidGate{1.6, 0.07}.Forward(d, x) }), void(func(d, x, _ []float32) { gatePlain(d, x, 1.6, 0.07) })},
		"gateBackward": {void(func(d, x, _ []float32) { SigmoidGate{1.6, 0.07}.Backward(d, x) }), void(func(d, x, _ []float32) { gateBackwardPlain(d, x, 1.6, 0.07) })},
	}
	onEverySet(t, func(t *testing.T) {
		for name, pair := range cases {
			rng := rand.New(rand.NewPCG(1, 2))
			for _, n := range []int{0, 1, 15, 16, 17, 48, 100, 771} {
				for _, scale := range []float64{0.01, 2, 40} {
					// The extra elements catch writes past the end.
					got, x, y := noise(rng, n+block, scale), noise(rng, n, scale), noise(rng, n, 1)
					want := slices.Clone(got)
					if g, w := pair[0](got[:n], x, y), pair[1](want[:n], x, y); !near(g, w, 2e-5*(1+scale)) {
						t.Fatalf("%s n=%d scale=%g returned %g, want %g", name, n, scale, g, w)
					}
					for i := range got {
						if !near(got[i], want[i], 3e-6*(1+scale)) {
							t.Fatalf("%s n=%d scale=%g: element %d is %g, want %g", name, n, scale, i, got[i], want[i])
						}
					}
				}
			}
		}
	})
}

func TestASigmoidGateCanBeTheTanhFormOfGELU(t *testing.T) {
	for x := -8.0; x < 8; x += 0.37 {
		got := []float32{0}
		const slope = 2 * math.Sqrt2 / math.SqrtPi
		SigmoidGate{slope, slope * 0.044715}.Forward(got, []float32{float32(x)})
		want := 0.5 * x * (1 + math.Tanh(math.Sqrt(2/math.Pi)*(x+0.044715*x*x*x)))
		if !near(got[0], float32(want), 1e-6) {
			t.Errorf("gate(%g) = %g, want %g", x, got[0], want)
		}
	}
}

func at(m *Mat, i, j int) float32 {
	if m.transposed {
		i, j = j, i
	}
	return m.Data[i*m.Stride+j]
}

// padded returns a random matrix with spare columns, so that strides matter.
func padded(rng *rand.Rand, rows, cols int, transposed bool) Mat {
	if transposed {
		return padded(rng, cols, rows, false).T()
	}
	return View(noise(rng, rows*(cols+3), 1), rows, cols+3).Slice(0, 0, rows, cols)
}

// definedProduct returns what c.Data should be after the product.
func definedProduct(c, a, b Mat, add bool) []float32 {
	want := slices.Clone(c.Data)
	for i := range c.Rows {
		for j := range c.Cols {
			var sum float64
			if add {
				sum = float64(at(&c, i, j))
			}
			for p := range a.Cols {
				sum += float64(at(&a, i, p)) * float64(at(&b, p, j))
			}
			want[i*c.Stride+j] = float32(sum)
		}
	}
	return want
}

func TestMatMulMatchesTheDefinition(t *testing.T) {
	shapes := [][3]int{
		{1, 1, 1}, {1, 64, 96}, {2, 7, 33}, {3, 300, 70}, {4, 9, 32}, {5, 8, 8}, {6, 5, 64},
		{11, 130, 160}, {13, 17, 19}, {40, 260, 131}, {151, 24, 40}, {23, 300, 1410},
	}
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(3, 4))
		for _, shape := range shapes {
			for mode := range 8 {
				m, k, n, add := shape[0], shape[1], shape[2], mode&4 != 0
				a, b, c := padded(rng, m, k, mode&1 != 0), padded(rng, k, n, mode&2 != 0), padded(rng, m, n, false)
				want := definedProduct(c, a, b, add)
				Threads(3).product(c, a, b, add)
				for i := range want {
					if !near(c.Data[i], want[i], 5e-5) {
						t.Fatalf("shape %v mode %d: element %d is %g, want %g", shape, mode, i, c.Data[i], want[i])
					}
				}
			}
		}
	})
}

func TestMatMulRowsDoNotDependOnBatchOrThreads(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(5, 6))
		a, b := padded(rng, 20, 300, false), padded(rng, 300, 100, false)
		all, one := NewMat(20, 100), NewMat(1, 100)
		Threads(4).MatMul(all, a, b)
		for i := range a.Rows {
			Threads(1).MatMul(one, a.SliceRows(i, 1), b)
			if !slices.Equal(one.Data, all.Row(i)) {
				t.Fatalf("row %d differs when computed alone", i)
			}
		}
	})
}

func BenchmarkMatMul(b *testing.B) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, s := range [][3]int{{128, 768, 3072}, {768, 128, 3072}, {512, 128, 512}, {128, 32, 128}, {1, 768, 50257}, {8, 768, 50257}} {
		for mode, name := range []string{"AB", "AtB", "ABt"} {
			x, y, c := padded(rng, s[0], s[1], mode == 1), padded(rng, s[1], s[2], mode == 2), NewMat(s[0], s[2])
			b.Run(fmt.Sprint(name, s), func(b *testing.B) {
				for b.Loop() {
					Threads(1).MatMul(c, x, y)
				}
				b.ReportMetric(2e-9*float64(s[0]*s[1]*s[2])*float64(b.N)/b.Elapsed().Seconds(), "GFLOPS")
			})
		}
	}
}

func TestHadamardMatchesTheDefinition(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(9, 10))
		for n := 1; n <= 128*l1Floats; n *= 2 {
			// Small whole numbers, so that every order of summation is exact.
			x := make([]float32, n)
			for i := range x {
				x[i] = float32(rng.IntN(19) - 9)
			}
			got, pieces := slices.Clone(x), slices.Clone(x)
			Hadamard(got)
			Threads(3).HadamardJoin(pieces, min(n, 64))
			for piece := range slices.Chunk(pieces, 64) {
				Hadamard(piece)
			}
			if !slices.Equal(pieces, got) {
				t.Fatalf("n=%d: the transform by pieces differs", n)
			}
			for range 8 {
				i, want := rng.IntN(n), float32(0)
				for j, v := range x {
					want += v * float32(1-2*(bits.OnesCount(uint(i&j))&1))
				}
				if got[i] != want {
					t.Fatalf("n=%d: element %d is %g, want %g", n, i, got[i], want)
				}
			}
		}
	})
}

func TestGatherAndScatterMatchTheDefinition(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(11, 12))
		for _, size := range []int{1, 8, 1 << indexBits} {
			const n = 100
			table, x, entries := noise(rng, size, 1), noise(rng, n, 1), make(Selection, n)
			wantX, wantTable := make([]float32, n), slices.Clone(table)
			for i := range entries {
				factor, index := rng.Int32N(30001)-15000, rng.Int32N(int32(size))
				entries.Set(i, index, factor)
				wantX[i] = float32(factor) * table[index]
				wantTable[index] += float32(float32(factor) * x[i])
			}
			got := make([]float32, n)
			entries.Gather(got, table)
			entries.Scatter(table, x)
			if !slices.Equal(got, wantX) || !slices.Equal(table, wantTable) {
				t.Errorf("table of %d: gather right %v, scatter right %v", size, slices.Equal(got, wantX), slices.Equal(table, wantTable))
			}
		}
	})
}
