package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"sync/atomic"
	"testing"

	"github.com/x448/float16"
)

func TestEveryFiniteHalfIsWidenedExactly(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		for _, bfloat := range []bool{false, true} {
			var m, wide Mat
			bits := m.Resize16(1, 1<<16+5, bfloat)
			for i := range bits {
				bits[i] = uint16(i)
			}
			wide.Set(m)
			for i, got := range wide.Data {
				want := float16.Frombits(bits[i]).Float32()
				if bfloat {
					want = math.Float32frombits(uint32(bits[i]) << 16)
				}
				if want-want == 0 && math.Float32bits(got) != math.Float32bits(want) {
					t.Fatalf("bfloat %v: %#04x became %g, want %g", bfloat, bits[i], got, want)
				}
			}
		}
	})
}

func halfNoise(rng *rand.Rand, rows, cols int, bfloat bool) (m Mat) {
	bits := m.Resize16(rows, cols, bfloat)
	for i, x := range noise(rng, min(len(bits), 1<<20), 1) {
		if bits[i] = float16.Fromfloat32(x).Bits(); bfloat {
			bits[i] = uint16(math.Float32bits(x) >> 16)
		}
	}
	for n := 1 << 20; n < len(bits); n *= 2 {
		copy(bits[n:], bits[:n])
	}
	return m
}

func TestLargeAnd16BitFactorsMatchTheDefinition(t *testing.T) {
	onEverySet(t, func(t *testing.T) {
		rng := rand.New(rand.NewPCG(13, 14))
		for _, shape := range [][3]int{{1, 83, 37}, {7, 160, 71}, {9, 32, 4}, {9, 5, 33}, {30, 2100, 67}, {134, 48, 53}} {
			for mode := range 12 {
				m, k, n, add, transposed := shape[0], shape[1], shape[2], mode&1 != 0, mode&2 != 0
				a, c := padded(rng, m, k, false), padded(rng, m, n, false)
				rows, cols := k, n
				if transposed {
					rows, cols = n, k
				}
				var wide Mat
				b := halfNoise(rng, rows, cols+3, mode&4 != 0).Slice(0, 2, rows, cols)
				if wide.Set(b); mode >= 8 {
					b = wide
				}
				if transposed {
					b, wide = b.T(), wide.T()
				}
				want := definedProduct(c, a, wide, add)
				Threads(1+mode%3).product(c, a, b, add)
				for i := range want {
					if !near(c.Data[i], want[i], 1e-4) {
						t.Fatalf("shape %v mode %d: element %d is %g, want %g", shape, mode, i, c.Data[i], want[i])
					}
				}
			}
		}
	})
}

func TestNestedAndConcurrentLoopsVisitEachItemOnce(t *testing.T) {
	var visits [7][50]atomic.Int32
	for range 20 {
		Threads(3).Each(len(visits), func(_, i int) {
			Threads(4).For(len(visits[i]), minShare, func(lo, hi int) {
				for j := lo; j < hi; j++ {
					visits[i][j].Add(1)
				}
			})
		})
	}
	for i := range visits {
		for j := range visits[i] {
			if n := visits[i][j].Load(); n != 20 {
				t.Fatalf("item %d, %d had %d visits in 20 loops", i, j, n)
			}
		}
	}
}

// BenchmarkHalf multiplies by more bfloat16 weights than the caches hold.
func BenchmarkHalf(b *testing.B) {
	rng := rand.New(rand.NewPCG(15, 16))
	w := halfNoise(rng, 64*1536, 576, true)
	for _, tokens := range []int{1, 4, 32, 128} {
		b.Run(fmt.Sprint(tokens), func(b *testing.B) {
			x, c := padded(rng, tokens, w.Cols, false), NewMat(tokens, 1536)
			for i := 0; b.Loop(); i++ {
				Threads(1).MatMul(c, x, w.SliceRows(i%64*c.Cols, c.Cols).T())
			}
			b.ReportMetric(2e-9*float64(tokens*w.Cols*c.Cols)*float64(b.N)/b.Elapsed().Seconds(), "GFLOPS")
		})
	}
}
