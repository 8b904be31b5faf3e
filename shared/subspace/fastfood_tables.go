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

// Tables draws the tables of the trunk's tensor number k, for a θ of dim
// coordinates. It neither reads nor changes what f keeps for Project.
func (f *Fastfood) Tables(t kernel.Threads, k int, tensor gpt.Tensor, dim int) FastfoodTables {
	length := PowerOfTwo(len(tensor.Data))
	p := plan{entries: make([]int32, length), period: min(PowerOfTwo(dim), length)}
	tables := FastfoodTables{make([]float32, p.period), p.entries, make([]int16, length)}
	signs, permutation, gaussians := f.Streams(k)
	signs.signs(tables.Signs[:min(dim, length)], 0)
	t.For(length, 32, func(lo, hi int) {
		p.draw(lo, hi, permutation, gaussians)
		for i := lo; i < hi; i++ {
			tables.Indices[i], tables.Gaussians[i] = p.entries[i]&(1<<indexBits-1), int16(p.entries[i]>>indexBits)
		}
	})
	return tables
}
