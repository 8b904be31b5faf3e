//go:build torch

package torch

import (
	"fmt"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
)

// A projection is a subspace.Backbone on the device. In the tensors that it gives
// and takes, the token table may be cut down to the rows of a text's tokens,
// which spares a step most of the model's largest tensor.
type projection interface {
	// project returns the backbone plus Pθ. That is valid until the next projection.
	project(theta tensor.Tensor) []tensor.Tensor
	// transpose returns Pᵀ·gradients.
	transpose(gradients []tensor.Tensor) tensor.Tensor
}

// projection returns a space's backbone, with a row in the token table for each of
// tokens, or with the whole table if tokens is nil.
func (e *engine) projection(space subspace.Space, tokens []int32) projection {
	if e.tuned == nil {
		var tuned []tensor.Tensor
		for _, t := range e.model.Backbone() {
			tuned = append(tuned, e.pool.Keep(tensor.Empty(t.Rows, t.Cols)))
		}
		e.tuned = tuned
	}
	dim := space.Dim - space.Head.Dim()
	switch backbone := space.Backbone.(type) {
	case subspace.Sparse:
		return e.newSparse(backbone, dim, tokens)
	case *subspace.Fastfood:
		e.fastfood.load(backbone, e.model.Backbone(), dim)
		return fastfood{&e.fastfood, e.base, e.tuned, tokens}
	}
	panic(fmt.Sprintf("the projection %T is not supported", space.Backbone))
}
