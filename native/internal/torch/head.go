//go:build torch

package torch

import (
	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
)

// heads are the random matrices of a batch's heads. Beyond a chunk's own features
// they hold values that its Θ, which zeros pad, ignores.
type heads struct {
	downs   tensor.Tensor // B×F×C
	offsets tensor.Tensor // B×T×F
}

// newHeads generates them on the device. Each head applies from the position in firsts.
func (e *engine) newHeads(spaces []subspace.Space, firsts []int, x extent) heads {
	n, width := len(spaces), e.model.Width
	streams, magnitudes, layouts := make([]subspace.Stream, 2*n), make([]float32, 2*n), make([]int32, 0, 2*n)
	for i, space := range spaces {
		streams[i], streams[n+i] = space.Head.Streams()
		magnitudes[i], magnitudes[n+i] = space.Head.Magnitudes(width)
		layouts = append(layouts, int32(firsts[i]), int32(signWords(space.Head.Features)))
	}
	keys, sizes, layout := uploadStreams(streams).Reshape(2, n, 2), tensor.Upload(magnitudes, 2, n, 1, 1), tensor.Upload(layouts, n, 2)
	firstWords := tensor.Range[int32](x.positions).Sub(layout.Narrow(1, 0, 1)).Mul(layout.Narrow(1, 1, 1))
	h := heads{signMatrices(keys.At(0), x.features, width), signs(keys.At(1), firstWords, x.features)}
	h.downs.MulBy(sizes.At(0))
	h.offsets.MulBy(sizes.At(1))
	return h
}
