package subspace

import (
	"math"
	"math/bits"
	"sync"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// Fastfood is the SELM paper's Backbone. A tensor of N weights, padded to a power
// of two L, gains the first N entries of H·G·Π·H·B·θ: random signs, the
// Walsh-Hadamard transform, a permutation, Gaussian factors and the transform
// again, with θ padded or cut to L and nothing normalised.
//
// Zeros pad θ, so H·B·θ repeats with the period n of the least power of two that
// holds θ. The first transform is thus only n long, and only Π mod n matters.
//
// A Fastfood keeps tables of 4 bytes for each padded weight. It serves one model
// and one length of θ. Calls take turns, since they share its scratch space.
type Fastfood struct {
	Seed Seed

	mutex sync.Mutex
	plans []plan
	work  kernel.Mat
}

// A plan is the random part of one tensor's transform.
type plan struct {
	signs []float32 // B, for the coordinates that the tensor sees
	// Entry i has the factor G[i]·gaussianUnit and the index Π(i) mod n. The format's
	// largest θ is as long as the largest table that a Selection can index.
	entries kernel.Selection
	period  int
}

const (
	// The Gaussian factors are held in fixed point, with gaussianUnit standing for 1.
	gaussianUnit = 4096
	// blockFloats is how many floats (256 KiB) are gathered and transformed together, while they are in cache.
	blockFloats = 1 << 16
)

// gaussianTable returns the 4096 quantiles of the normal distribution, in fixed point.
// None is near a rounding boundary, so every platform gets the same integers.
var gaussianTable = sync.OnceValue(func() (table *[4096]int32) {
	table = new([4096]int32)
	for j := range table {
		table[j] = int32(math.Round(gaussianUnit * math.Sqrt2 * math.Erfinv(float64(2*j+1)/4096-1)))
	}
	return table
})

// PowerOfTwo returns the least power of two that is n or more.
func PowerOfTwo(n int) int { return 1 << bits.Len(uint(n-1)) }

// Streams returns the generators of the signs, the permutation and the Gaussians of a tensor.
func (f *Fastfood) Streams(tensor int) (signs, permutation, gaussians Stream) {
	first := firstBackboneStream + 3*tensor
	return f.Seed.Stream(first), f.Seed.Stream(first + 1), f.Seed.Stream(first + 2)
}

// prepare generates the tables, on the first call.
func (f *Fastfood) prepare(t kernel.Threads, tensors []gpt.Tensor, dim int) {
	if f.plans != nil {
		return
	}
	total, longest := 0, 0
	for _, tensor := range tensors {
		length := PowerOfTwo(tensor.Len())
		total, longest = total+length, max(longest, length)
	}
	f.work.Resize(1, longest)
	var entries kernel.Selection
	entries.Resize(total)
	for k, tensor := range tensors {
		length := PowerOfTwo(tensor.Len())
		f.plans, entries = append(f.plans, f.newPlan(t, k, dim, entries[:length])), entries[length:]
	}
}

// newPlan generates the plan of tensor k into entries, which has its padded length.
func (f *Fastfood) newPlan(t kernel.Threads, k, dim int, entries kernel.Selection) plan {
	p := plan{signs: make([]float32, min(dim, len(entries))), entries: entries, period: min(PowerOfTwo(dim), len(entries))}
	signs, permutation, gaussians := f.Streams(k)
	signs.Signs(p.signs, 0)
	t.For(len(entries), 32, func(lo, hi int) { p.generate(lo, hi, permutation, gaussians) })
	return p
}

// generate fills entries [lo, hi). Π is three rounds of an odd multiplier, an
// addend and a shift, each of which is one-to-one modulo L.
func (p plan) generate(lo, hi int, permutation, gaussians Stream) {
	var key [6]uint32
	for i := range key {
		key[i] = permutation.Word(uint32(i))
	}
	table, mask, index := gaussianTable(), uint32(len(p.entries)-1), uint32(p.period-1)
	shift := (bits.Len32(mask)/2 + 1) & 31
	for i := uint32(lo); i < uint32(hi); i++ {
		x := (i*(key[0]|1) + key[1]) & mask
		x = ((x^x>>shift)*(key[2]|1) + key[3]) & mask
		x = ((x^x>>shift)*(key[4]|1) + key[5]) & mask
		p.entries.Set(int(i), int32((x^x>>shift)&index), table[gaussians.Word(i)>>20])
	}
}

// Project implements Backbone.
func (f *Fastfood) Project(t kernel.Threads, dst, base []gpt.Tensor, theta []float32) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.prepare(t, base, len(theta))
	short := make([]float32, PowerOfTwo(len(theta)))
	for k, p := range f.plans {
		u, y := short[:p.period], f.work.Data[:len(p.entries)]
		clear(u)
		kernel.Mul(u, p.signs, theta)
		kernel.Hadamard(u)
		size := min(blockFloats, len(y))
		t.Each(len(y)/size, func(_, i int) {
			p.entries[i*size:][:size].Gather(y[i*size:][:size], u)
			kernel.Hadamard(y[i*size:][:size])
		})
		t.HadamardJoin(y, size)
		t.For(base[k].Len(), 1, func(lo, hi int) {
			for ; lo < hi; lo += blockFloats {
				run := dst[k].Data[lo:min(lo+blockFloats, hi)]
				base[k].Read(run, lo)
				kernel.Axpy(run, y[lo:][:len(run)], 1.0/gaussianUnit)
			}
		})
	}
}

// scatterParts is the number of partial sums in Transpose. It is fixed, so that
// the rounding does not depend on the number of threads.
const scatterParts = 16

// Transpose implements Backbone.
func (f *Fastfood) Transpose(t kernel.Threads, dTheta []float32, grad []gpt.Tensor) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.prepare(t, grad, len(dTheta))
	clear(dTheta)
	var parts kernel.Mat
	for k, p := range f.plans {
		y, g := f.work.Data[:len(p.entries)], grad[k].Data
		t.For(len(y), 1, func(lo, hi int) { clear(y[lo+copy(y[lo:hi], g[min(lo, len(g)):]) : hi]) })
		size := min(blockFloats, len(y))
		t.HadamardJoin(y, size)
		parts.Resize(min(scatterParts, len(y)/size), p.period)
		t.Each(parts.Rows, func(_, part int) {
			clear(parts.Row(part))
			for i := part * size; i < len(y); i += parts.Rows * size {
				kernel.Hadamard(y[i:][:size])
				p.entries[i:][:size].Scatter(parts.Row(part), y[i:][:size])
			}
		})
		u := parts.Row(0)
		for part := 1; part < parts.Rows; part++ {
			kernel.Axpy(u, parts.Row(part), 1)
		}
		kernel.Hadamard(u)
		kernel.MulAdd(dTheta, p.signs, u, dTheta)
	}
	kernel.Affine(dTheta, dTheta, 1.0/gaussianUnit, 0)
}
