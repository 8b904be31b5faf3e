//go:build torch

package torch

import (
	"math/bits"
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// fastfoodTables holds one subspace.Fastfood, at 6 bytes for each padded weight.
// They outlast a call, since a message is fitted and recited in several.
type fastfoodTables struct {
	seed subspace.Seed
	dim  int // 0 if none is loaded

	pool  tensor.Pool
	plans []fastfoodPlan
	// work is two vectors as long as the longest padded tensor.
	work     [2]tensor.Tensor
	hadamard tensor.Tensor // radix×radix
}

// A fastfoodPlan holds what subspace.Fastfood.Tables returns for one tensor.
type fastfoodPlan struct {
	rows, cols, length, period int
	signs, indices, gaussians  tensor.Tensor
}

// radix is the size of the matrix that does the stages of a transform five at a
// time. A larger one would save passes over memory, but cost more in products.
const radix = 32

func (f *fastfoodTables) free() {
	f.pool.Free()
	*f = fastfoodTables{}
}

func (f *fastfoodTables) load(backbone *subspace.Fastfood, tensors []gpt.Tensor, dim int) {
	if f.dim == dim && f.seed == backbone.Seed {
		return
	}
	defer tensor.Release(tensor.Mark())
	f.free()
	longest := 0
	for k, t := range tensors {
		signs, indices, gaussians := backbone.Tables(kernel.AllThreads(), k, t, dim)
		f.plans = append(f.plans, fastfoodPlan{
			rows: t.Rows, cols: t.Cols, length: len(indices), period: len(signs),
			signs:     f.pool.Keep(tensor.Upload(signs)),
			indices:   f.pool.Keep(tensor.Upload(indices)),
			gaussians: f.pool.Keep(tensor.Upload(gaussians)),
		})
		longest = max(longest, len(indices))
	}
	for i := range f.work {
		f.work[i] = f.pool.Keep(tensor.Empty(longest))
	}
	signs := make([]float32, radix*radix)
	for i := range signs {
		signs[i] = float32(1 - 2*(bits.OnesCount(uint(i/radix&i))&1))
	}
	f.hadamard = f.pool.Keep(tensor.Upload(signs, radix, radix))
	f.seed, f.dim = backbone.Seed, dim
}

// transform returns the Walsh-Hadamard transform of x in x or in spare, and then
// the other of the two. Each product transforms the leading digit of the index
// and moves it to the end, so that the last leaves the digits in order.
func (f *fastfoodTables) transform(x, spare tensor.Tensor) (y, other tensor.Tensor) {
	for left := x.Shape()[0]; left > 1; left /= radix {
		r := min(left, radix)
		spare.Reshape(-1, r).SetProduct(x.Reshape(r, -1).T(), f.hadamard.Narrow(0, 0, r).Narrow(1, 0, r))
		x, spare = spare, x
	}
	return x, spare
}

// multiplyByGaussians multiplies x by G. It converts G in spare, or libtorch would allocate for that.
func (p fastfoodPlan) multiplyByGaussians(x, spare tensor.Tensor) {
	spare.Set(p.gaussians)
	x.MulBy(spare)
}

// unpadded views the start of x in the tensor's shape.
func (p fastfoodPlan) unpadded(x tensor.Tensor) tensor.Tensor {
	return x.Narrow(0, 0, p.rows*p.cols).Reshape(p.rows, p.cols)
}

// fastfood implements subspace.Fastfood.
type fastfood struct {
	*fastfoodTables
	base, tuned []tensor.Tensor
	tokens      []int32
}

func (f fastfood) project(theta tensor.Tensor) []tensor.Tensor {
	padded := tensor.Full(0, subspace.PowerOfTwo(f.dim))
	padded.Narrow(0, 0, f.dim).Set(theta)
	for k, p := range f.plans {
		mark := tensor.Mark()
		short, _ := f.transform(padded.Narrow(0, 0, p.period).Mul(p.signs), tensor.Empty(p.period))
		x, spare := f.work[0].Narrow(0, 0, p.length), f.work[1].Narrow(0, 0, p.length)
		x.SetRows(short, p.indices)
		p.multiplyByGaussians(x, spare)
		x, _ = f.transform(x, spare)
		f.tuned[k].SetSum(f.base[k], p.unpadded(x))
		tensor.Release(mark)
	}
	tuned := slices.Clone(f.tuned)
	if f.tokens != nil {
		tuned[tokenTable] = tuned[tokenTable].Rows(tensor.Upload(f.tokens))
	}
	return tuned
}

func (f fastfood) transpose(gradients []tensor.Tensor) tensor.Tensor {
	padded := tensor.Full(0, subspace.PowerOfTwo(f.dim))
	for k, p := range f.plans {
		mark := tensor.Mark()
		x, spare := f.work[0].Narrow(0, 0, p.length), f.work[1].Narrow(0, 0, p.length)
		x.Clear()
		if k == tokenTable && f.tokens != nil {
			p.unpadded(x).AddRows(tensor.Upload(f.tokens), gradients[k])
		} else {
			p.unpadded(x).Set(gradients[k])
		}
		x, spare = f.transform(x, spare)
		p.multiplyByGaussians(x, spare)
		short := tensor.Full(0, p.period)
		short.AddRows(p.indices, x)
		short, _ = f.transform(short, tensor.Empty(p.period))
		seen := padded.Narrow(0, 0, p.period)
		seen.SetSum(seen, short.Mul(p.signs))
		tensor.Release(mark)
	}
	return padded.Narrow(0, 0, f.dim)
}
