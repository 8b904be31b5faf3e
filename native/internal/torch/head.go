//go:build torch

package torch

import (
	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/kernel"
)

// A headSpan is a chunk's head, and the n positions from first at which it applies.
type headSpan struct {
	subspace.Head
	first, n int
}

// uploadHeads returns the down projections (B×F×C) and offsets (B×T×F) of a batch's heads.
// Zeros pad them, so a chunk with no head gets bit logits of 0.
func (e *engine) uploadHeads(heads []headSpan, x extent) (downs, offsets tensor.Tensor) {
	width, threads := e.model.Width, kernel.AllThreads()
	allDowns, allOffsets := kernel.NewMat(len(heads)*x.features, width), kernel.NewMat(len(heads)*x.positions, x.features)
	scratch := make([]kernel.Mat, threads)
	threads.Each(len(heads), func(thread, i int) {
		h, m := heads[i], &scratch[thread]
		if h.Dim() == 0 {
			return
		}
		h.DownProjection(m, width)
		copyRows(allDowns.SliceRows(i*x.features, h.Features), *m)
		h.Offsets(m, h.n)
		copyRows(allOffsets.SliceRows(i*x.positions+h.first, h.n), *m)
	})
	return tensor.Upload(allDowns.Data, len(heads), x.features, width), tensor.Upload(allOffsets.Data, len(heads), x.positions, x.features)
}

// uploadMatrices returns each head's Θ, padded to B×R×F.
func (e *engine) uploadMatrices(heads []headSpan, thetas [][]float32, features int) tensor.Tensor {
	all := kernel.NewMat(len(heads)*e.rank(), features)
	for i, h := range heads {
		copyRows(all.SliceRows(i*e.rank(), h.Rank), h.Matrix(thetas[i]))
	}
	return tensor.Upload(all.Data, len(heads), e.rank(), features)
}

// copyRows copies as much of each row of src as there is room for.
func copyRows(dst, src kernel.Mat) {
	for i := range src.Rows {
		copy(dst.Row(i), src.Row(i))
	}
}
