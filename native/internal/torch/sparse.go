//go:build torch

package torch

import (
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
)

// sparse implements subspace.Sparse. It unrolls θ into a long vector: first repeated
// enough times that no row wraps round, and then the same again negated. Each row of a
// tensor then adds one slice of that vector, so projecting and transposing move whole rows.
type sparse struct {
	base, tuned []tensor.Tensor
	// The unrolled vector is 2 × repeats × dim.
	repeats, dim int
	signs        tensor.Tensor // 2×1×1, with the scale
	// starts has, for each row of each tensor in turn, where its slice starts.
	starts []int
	shapes []struct{ rows, cols int }
}

// The slices overlap, so the transpose cannot add rows to the unrolled vector in
// parallel. It shifts each row to start at a multiple of alignment floats, adds up those
// that then start together, and overlaps only those few sums.
const alignment = 64

func (e *engine) newSparse(backbone subspace.Sparse, dim int, tokens []int32) sparse {
	widest := slices.Max(e.model.Slots) // no tensor has longer rows
	s := sparse{base: slices.Clone(e.base), tuned: slices.Clone(e.tuned), repeats: 2 + (widest+alignment)/dim, dim: dim}
	s.signs = tensor.Upload([]float32{backbone.Scale(), -backbone.Scale()}, 2, 1, 1)
	for k, t := range e.model.Backbone() {
		place, rows, cut := backbone.Places(k, dim), t.Rows, k == tokenTable && tokens != nil
		if cut {
			rows = len(tokens)
			s.base[k], s.tuned[k] = s.base[k].Rows(tensor.Upload(tokens)), tensor.Empty(rows, t.Cols)
		}
		for row := range rows {
			if cut {
				row = int(tokens[row])
			}
			at, negative := place(row)
			if negative {
				at += s.repeats * dim
			}
			s.starts = append(s.starts, at)
		}
		s.shapes = append(s.shapes, struct{ rows, cols int }{rows, t.Cols})
	}
	return s
}

// perRow uploads an index for every row at once, and returns each tensor's.
func (s sparse) perRow(index func(place, row, cols int) int) []tensor.Tensor {
	indices := make([]int64, 0, len(s.starts))
	for _, shape := range s.shapes {
		for row := range shape.rows {
			indices = append(indices, int64(index(s.starts[len(indices)], row, shape.cols)))
		}
	}
	all, parts, at := tensor.Upload(indices), make([]tensor.Tensor, len(s.shapes)), 0
	for k, shape := range s.shapes {
		parts[k] = all.Narrow(0, at, shape.rows)
		at += shape.rows
	}
	return parts
}

func (s sparse) project(theta tensor.Tensor) []tensor.Tensor {
	defer tensor.Release(tensor.Mark())
	unrolled := tensor.Empty(2, s.repeats, s.dim)
	unrolled.Set(s.signs.Mul(theta))
	unrolled = unrolled.Reshape(-1)
	for k, places := range s.perRow(func(place, _, _ int) int { return place }) {
		s.tuned[k].SetRows(unrolled.Windows(s.shapes[k].cols), places)
		s.tuned[k].SetSum(s.tuned[k], s.base[k])
	}
	return s.tuned
}

func (s sparse) transpose(gradients []tensor.Tensor) tensor.Tensor {
	length := 2 * s.repeats * s.dim
	// Each row is padded with zeros on both sides, and shifted by starting to read it early.
	early := s.perRow(func(place, row, cols int) int { return row*(cols+2*alignment) + alignment - place%alignment })
	blocks := s.perRow(func(place, _, _ int) int { return place / alignment })

	var widths []int
	sums := map[int]tensor.Tensor{}
	for k, shape := range s.shapes {
		width := shape.cols + alignment
		if !slices.Contains(widths, width) {
			widths, sums[width] = append(widths, width), tensor.Full(0, (length-width)/alignment+1, width)
		}
		mark := tensor.Mark()
		margin := tensor.Full(0, shape.rows, alignment)
		shifted := tensor.Concat(1, margin, gradients[k], margin).Reshape(-1).Windows(width).Rows(early[k])
		sums[width].AddRows(blocks[k], shifted)
		tensor.Release(mark)
	}
	unrolled := tensor.Full(0, length)
	for _, width := range widths {
		unrolled.SetSum(unrolled, sums[width].OverlapAdd(length, alignment))
	}
	return unrolled.Reshape(2, s.repeats, s.dim).Mul(s.signs).Reshape(-1, s.dim).Sum(0)
}
