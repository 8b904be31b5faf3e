//go:build torch

package torch

import (
	"math/bits"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
)

// fastfoodTables holds one subspace.Fastfood, at 6 bytes for each padded weight, or 10
// with sorted sums. They outlast a call, since a message is fitted and recited in several.
type fastfoodTables struct {
	seed subspace.Seed
	dim  int // 0 if none is loaded

	memory tensor.Pool
	plans  []fastfoodPlan // one for each stack
	work   pingPong       // as long as the longest padded stack
	hadamard
}

// A fastfoodPlan is the random factors of a stack of count tensors, each padded to
// length, with a first transform of length period.
type fastfoodPlan struct {
	count, length, period int
	cut
	// signs is B, count×period. It is divided by gaussianUnit.
	signs tensor.Tensor
	// gaussians is G times gaussianUnit. indices is Π modulo the period, plus the periods of the
	// stack's earlier tensors. order sorts the indices, if sums are sorted. All are count·length.
	gaussians, indices, order tensor.Tensor
}

// The format's Gaussian factors are multiples of 1/gaussianUnit, and the top
// gaussianBits of a word choose one.
const gaussianUnit, gaussianBits = 4096, 12

func (f *fastfoodTables) free() {
	f.memory.Free()
	*f = fastfoodTables{}
}

func (f *fastfoodTables) longestPeriod() int { return subspace.PowerOfTwo(f.dim) }

// loadFastfood generates the tables on the device, unless they are there.
func (e *engine) loadFastfood(backbone *subspace.Fastfood, dim int) {
	f := &e.fastfood
	if f.dim == dim && f.seed == backbone.Seed {
		return
	}
	defer tensor.Release(tensor.Mark())
	f.free()
	quantiles, longest := tensor.As[int16](tensor.Upload(backbone.Gaussians()).Times(gaussianUnit)), 0
	for _, st := range e.stacks {
		p := e.newFastfoodPlan(backbone, st, dim, quantiles)
		f.plans, longest = append(f.plans, p), max(longest, p.count*p.length)
	}
	f.work = pingPong{f.memory.Keep(tensor.Empty[float32](longest)), f.memory.Keep(tensor.Empty[float32](longest))}
	f.hadamard = e.newHadamard(&f.memory)
	f.seed, f.dim = backbone.Seed, dim
}

func (e *engine) newFastfoodPlan(backbone *subspace.Fastfood, st stack, dim int, quantiles tensor.Tensor) fastfoodPlan {
	defer tensor.Release(tensor.Mark())
	keep, count, length := e.fastfood.memory.Keep, len(st.members), subspace.PowerOfTwo(st.rows*st.cols)
	p := fastfoodPlan{count: count, length: length, period: min(subspace.PowerOfTwo(dim), length), cut: newCut(length, st.rows*st.cols)}
	streams := make([]subspace.Stream, 3*count)
	for g, k := range st.members {
		streams[g], streams[count+g], streams[2*count+g] = backbone.Streams(k)
	}
	keys := uploadStreams(streams).Reshape(3, count, 2)
	// Signs beyond θ's end meet only the zeros that pad it.
	p.signs = keep(signMatrices(keys.At(0), 1, p.period).Reshape(count, -1).Mul(tensor.Full(1.0/gaussianUnit, 1)))

	indices, gaussians := tensor.Empty[int32](count, length), tensor.Empty[int16](count, length)
	permute, earlier := permutation(keys.At(1), length), tensor.Range[int32](count).Times(p.period).Reshape(count, 1)
	// Generating holds a dozen temporary tensors, so it takes a small part of a block at a time.
	step := min(subspace.PowerOfTwo(max(e.block/8/count, 1)), length)
	for from := 0; from < length; from += step {
		mark := tensor.Mark()
		i := tensor.Range[int32](step).Plus(from)
		indices.Narrow(1, from, step).SetSum(permute(i).And(p.period-1), earlier)
		gaussians.Narrow(1, from, step).Set(quantiles.Rows(highBits(words(keys.At(2), i), 32-gaussianBits).Reshape(-1)).Reshape(count, step))
		tensor.Release(mark)
	}
	p.indices, p.gaussians = keep(indices.Reshape(-1)), keep(gaussians.Reshape(-1))
	if e.sortedSums {
		_, order := p.indices.Sort()
		p.order = keep(tensor.As[int32](order))
	}
	return p
}

// permutation returns Π of a length for each of G streams. It takes n indices and gives G×n.
func permutation(streams tensor.Tensor, length int) func(indices tensor.Tensor) tensor.Tensor {
	const rounds = 3
	keys, shift := words(streams, tensor.Range[int32](2*rounds)), bits.Len(uint(length-1))/2+1
	odd := keys.And(^1).Plus(1)
	return func(x tensor.Tensor) tensor.Tensor {
		for round := range rounds {
			x = tensor.KeepResult(func() tensor.Tensor {
				y := x.Mul(odd.Narrow(1, 2*round, 1)).Add(keys.Narrow(1, 2*round+1, 1)).And(length - 1)
				return y.Xor(y.ShiftRight(shift))
			})
		}
		return x
	}
}
