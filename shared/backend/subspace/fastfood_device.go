package subspace

import (
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// Gaussians returns the 4096 values that the factors G are drawn from, for a back
// end that generates the factors on its device.
func (*Fastfood) Gaussians() []float32 {
	values := make([]float32, len(gaussianTable()))
	for i, g := range gaussianTable() {
		values[i] = float32(g) / gaussianUnit
	}
	return values
}

// Tables returns the random factors for the backbone's tensor number k and a θ of
// dim coordinates, for a back end that uploads them. It does not use f's own tables.
//
// signs is B, padded with zeros to the length of the first transform, and indices
// is Π modulo that length. gaussians is G in fixed point, and signs is scaled to
// make up for that. The last two have the tensor's padded length.
func (f *Fastfood) Tables(t kernel.Threads, k int, tensor gpt.Tensor, dim int) (signs []float32, indices []int32, gaussians []int16) {
	length := PowerOfTwo(tensor.Len())
	p := f.newPlan(t, k, dim, make([]int32, length))
	signs, indices, gaussians = make([]float32, p.period), p.entries, make([]int16, length)
	kernel.Affine(signs[:len(p.signs)], p.signs, 1.0/gaussianUnit, 0)
	t.For(length, 4, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			index, factor := p.entries.At(i)
			indices[i], gaussians[i] = index, int16(factor)
		}
	})
	return signs, indices, gaussians
}
