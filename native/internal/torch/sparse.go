//go:build torch

package torch

import (
	"maps"
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
)

// sparse implements subspace.Sparse. It unrolls the batch's θs into one long vector: each is
// repeated until no row wraps round, and followed by the same again negated. Each row of a
// tensor then adds one slice of that vector, so projecting and transposing move whole rows.
type sparse struct {
	*engine
	// The unrolled vector is B×2×length, and comes from B×dim coordinates.
	chunks, dim, length int
	sources             tensor.Tensor // B·length: the coordinate that each entry repeats
	scales              tensor.Tensor // 2×1: the scale and its negative
	dims                tensor.Tensor // B×1: each chunk's own number of coordinates
	tokenStreams        tensor.Tensor // B×2
	// starts has, for each stack but the token table's, where the slices of its G·B·rows rows start.
	starts []tensor.Tensor
}

// The slices overlap, so the transpose cannot add rows to the unrolled vector in
// parallel. It shifts each row to start at a multiple of alignment floats, adds up those
// that then start together, and overlaps only those few sums.
const alignmentBits, alignment = 6, 1 << 6

func (e *engine) newSparse(spaces []subspace.Space, dim int) *sparse {
	n, dims := len(spaces), make([]int32, len(spaces))
	for i, space := range spaces {
		dims[i] = int32(backboneDim(space))
	}
	var streams []subspace.Stream
	widest := 0
	for _, st := range e.stacks {
		widest = max(widest, st.cols)
		for _, k := range st.members {
			for _, space := range spaces {
				streams = append(streams, space.Backbone.(subspace.Sparse).Stream(k))
			}
		}
	}
	keys, scale := uploadStreams(streams).Reshape(-1, n, 2), subspace.Sparse{}.Scale()
	s := &sparse{
		engine: e, chunks: n, dim: dim, length: ((dim+widest)/alignment + 2) * alignment,
		scales: tensor.Upload([]float32{scale, -scale}, 2, 1), dims: tensor.Upload(dims, n, 1),
		tokenStreams: keys.At(tokenTable), starts: make([]tensor.Tensor, len(e.stacks)),
	}
	s.sources = tensor.Range[int32](s.length).Mod(s.dims).Add(s.chunkNumbers().Times(dim)).Reshape(-1)
	for i, first := tokenTable+1, tokenTable+1; i < len(e.stacks); i++ {
		st := e.stacks[i]
		s.starts[i] = s.startsOf(keys.Narrow(0, first, len(st.members)), tensor.Range[int32](st.rows))
		first += len(st.members)
	}
	return s
}

func (s *sparse) chunkNumbers() tensor.Tensor { return tensor.Range[int64](s.chunks).Reshape(-1, 1) }

// startsOf takes streams (…×B×2) and the numbers of rows, and returns a vector of where
// their slices start. A row's word gives its sign by its low bit, and its place in θ by the rest.
func (s *sparse) startsOf(streams, rows tensor.Tensor) tensor.Tensor {
	return tensor.KeepResult(func() tensor.Tensor {
		w := words(streams, tensor.As[int32](rows))
		return s.chunkNumbers().Times(2).Add(w.And(1)).Times(s.length).Add(highBits(w, 1).Mod(s.dims)).Reshape(-1)
	})
}

func (s *sparse) project(thetas tensor.Tensor) weights {
	unrolled := thetas.Reshape(-1).Rows(s.sources).Reshape(s.chunks, 1, -1).Mul(s.scales).Reshape(-1)
	tensors := s.unstack(func(i int) tensor.Tensor {
		st, tuned := s.stacks[i], s.tunedStack(i, s.chunks)
		tuned.Reshape(-1, st.cols).SetRows(unrolled.Windows(st.cols), s.starts[i])
		tuned.SetSum(tuned, st.base)
		return tuned
	})
	return weights{tensors, func(tokens tensor.Tensor) tensor.Tensor {
		return s.untunedEmbeddings(tokens).Add(unrolled.Windows(s.model.Width).Rows(s.startsOf(s.tokenStreams, tokens)))
	}}
}

func (s *sparse) transposer(tokens tensor.Tensor) func([]tensor.Tensor) tensor.Tensor {
	total := s.chunks * 2 * s.length
	// alignedStarts counts the multiples of alignment at which a shifted row can start.
	alignedStarts := func(width int) int { return (total-width)/alignment + 1 }
	early, scatters := make([]tensor.Tensor, len(s.stacks)), make([]scatter, len(s.stacks))
	for i, starts := range s.starts {
		if i == tokenTable {
			starts = s.startsOf(s.tokenStreams, tokens)
		}
		// A row is shifted by starting to read it early, in the zeros that withMargins puts before it.
		width := alignment + s.stacks[i].cols
		early[i] = tensor.Range[int64](starts.Shape()[0]).Times(width).Plus(alignment).Sub(starts.And(alignment - 1))
		scatters[i] = s.newScatter(starts.ShiftRight(alignmentBits), alignedStarts(width))
	}
	toCoordinates := s.newScatter(s.sources, s.chunks*s.dim)

	return func(gradients []tensor.Tensor) tensor.Tensor {
		sums := map[int]tensor.Tensor{} // by the width of a shifted row
		for i, st := range s.stacks {
			width := alignment + st.cols
			if _, ok := sums[width]; !ok {
				sums[width] = tensor.Full(0, alignedStarts(width), width)
			}
			mark := tensor.Mark()
			scatters[i](sums[width], st.withMargins(gradients).Windows(width).Rows(early[i]))
			tensor.Release(mark)
		}
		unrolled := tensor.Full(0, total)
		for _, width := range slices.Sorted(maps.Keys(sums)) {
			unrolled.SetSum(unrolled, sums[width].OverlapAdd(total, alignment))
		}
		dThetas := tensor.Full(0, s.chunks*s.dim, 1)
		toCoordinates(dThetas, unrolled.Reshape(s.chunks, 2, -1).Mul(s.scales).Sum(1).Reshape(-1, 1))
		return dThetas.Reshape(s.chunks, s.dim)
	}
}

// withMargins returns the rows of the stack's gradients as one vector, with alignment
// zeros before and after each.
func (st stack) withMargins(gradients []tensor.Tensor) tensor.Tensor {
	shape := gradients[st.members[0]].Shape()
	rows := shape[0] * shape[1]
	all := tensor.Empty[float32](len(st.members)*rows+1, alignment+st.cols)
	all.Narrow(1, 0, alignment).Clear()
	values := all.Narrow(1, alignment, st.cols)
	for g, k := range st.members {
		values.Narrow(0, g*rows, rows).Reshape(shape...).Set(gradients[k])
	}
	return all.Reshape(-1)
}
