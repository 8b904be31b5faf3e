//go:build torch

package torch

import (
	"slices"

	"lmcipher/native/internal/torch/internal/tensor"
)

// tokenTable is the first of a backbone's tensors, and alone in the first stack.
const tokenTable = 0

// A stack is G of the backbone's tensors that have one shape. A projection treats
// them together, so that on a GPU its operations do not grow with the model's depth.
type stack struct {
	members    []int // indices into gpt.Weights.Backbone
	rows, cols int
	base       tensor.Tensor // G×1×rows×cols: the untuned weights
}

func (s stack) floats() int { return len(s.members) * s.rows * s.cols }

func (e *engine) uploadStacks() {
	backbone := e.model.Backbone()
	for k, t := range backbone {
		i := slices.IndexFunc(e.stacks, func(s stack) bool {
			return s.members[0] != tokenTable && s.rows == t.Rows && s.cols == t.Cols && s.floats()+t.Len() <= e.block
		})
		if i < 0 {
			i, e.stacks = len(e.stacks), append(e.stacks, stack{rows: t.Rows, cols: t.Cols})
		}
		e.stacks[i].members = append(e.stacks[i].members, k)
	}
	for i, s := range e.stacks {
		mark := tensor.Mark()
		var members []tensor.Tensor
		for _, k := range s.members {
			members = append(members, tensor.Upload(backbone[k].Floats(), 1, 1, s.rows, s.cols))
		}
		if len(members) > 1 {
			members[0] = tensor.Concat(0, members...)
		}
		e.stacks[i].base = e.pool.Keep(members[0])
		tensor.Release(mark)
	}
}

// weights are a backbone, which a batch's chunks share or of which each has its own copy.
type weights struct {
	// tensors are 1×rows×cols if shared, and otherwise B×rows×cols. They lack the token
	// table: it is the largest tensor, and a text reads only a few of its rows.
	tensors []tensor.Tensor
	// embed returns the token table's N rows for B×T tokens.
	embed func(tokens tensor.Tensor) tensor.Tensor
}

// on returns the tensors, with the B×T×C embeddings of tokens in place of the token table.
func (w weights) on(tokens tensor.Tensor) []tensor.Tensor {
	tensors := slices.Clone(w.tensors)
	tensors[tokenTable] = w.embed(tokens).Reshape(append(tokens.Shape(), -1)...)
	return tensors
}

// unstack returns weights.tensors, given the values of each stack by its index.
func (e *engine) unstack(values func(i int) tensor.Tensor) []tensor.Tensor {
	tensors := make([]tensor.Tensor, len(e.model.Backbone()))
	for i := tokenTable + 1; i < len(e.stacks); i++ {
		all := values(i)
		for g, k := range e.stacks[i].members {
			tensors[k] = all.At(g)
		}
	}
	return tensors
}

func (e *engine) untunedEmbeddings(tokens tensor.Tensor) tensor.Tensor {
	return e.embeddings.Rows(tokens.Reshape(-1))
}

func (e *engine) untuned() weights {
	return weights{e.unstack(func(i int) tensor.Tensor { return e.stacks[i].base }), e.untunedEmbeddings}
}

// tunedStacks is the memory that projections write weights to. It outlasts a call,
// since on the CPU new memory costs more in page faults than the projection does.
type tunedStacks struct {
	pool   tensor.Pool
	copies int
	stacks []tensor.Tensor
}

// tunedStack returns room for some copies of stack i, G×copies×rows×cols. The next projection overwrites it.
func (e *engine) tunedStack(i, copies int) tensor.Tensor {
	t := &e.tuned
	if copies > t.copies {
		mark := tensor.Mark()
		t.pool.Free()
		t.copies, t.stacks = 0, make([]tensor.Tensor, len(e.stacks))
		for j := tokenTable + 1; j < len(e.stacks); j++ {
			t.stacks[j] = t.pool.Keep(tensor.Empty[float32](copies * e.stacks[j].floats()))
		}
		t.copies = copies
		tensor.Release(mark)
	}
	s := e.stacks[i]
	return t.stacks[i].Narrow(0, 0, copies*s.floats()).Reshape(-1, copies, s.rows, s.cols)
}
