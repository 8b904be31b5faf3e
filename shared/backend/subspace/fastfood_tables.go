package subspace

import (
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// FastfoodTables are the random factors of one tensor's transform, for a back
// end that applies them on a device.
type FastfoodTables struct {
	// Signs is B, which zeros pad to the length of the first transform.
	Signs []float32
	// Indices is Π modulo that length, and Gaussians is G·GaussianUnit. Each has
	// the tensor's padded length.
	Indices   []int32
	Gaussians []int16
}

// Tables draws the tables of the backbone's tensor number k, for a θ of dim
// coordinates. It neither reads nor changes what f keeps for Project.
func (f *Fastfood) Tables(t kernel.Threads, k int, tensor gpt.Tensor, dim int) FastfoodTables {
	length := PowerOfTwo(len(tensor.Data))
	p := f.newPlan(t, k, dim, make([]int32, length))
	tables := FastfoodTables{make([]float32, p.period), p.entries, make([]int16, length)}
	copy(tables.Signs, p.signs)
	t.For(length, 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			index, factor := p.entries.At(i)
			tables.Indices[i], tables.Gaussians[i] = index, int16(factor)
		}
	})
	return tables
}
