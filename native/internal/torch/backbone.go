//go:build torch

package torch

import (
	"fmt"

	"lmcipher/native/internal/torch/internal/tensor"
	"lmcipher/shared/backend/subspace"
)

// A projection is the subspace.Backbone of each chunk of a batch, on the device.
type projection interface {
	// project returns the backbone plus Pθ, for B×D coordinates. That is valid until
	// the next projection or transpose.
	project(thetas tensor.Tensor) weights
	// transposer returns Pᵀ for the gradients of what weights.on returns for these tokens.
	transposer(tokens tensor.Tensor) func(gradients []tensor.Tensor) tensor.Tensor
}

// backboneDim returns the number of coordinates that a space's backbone uses.
func backboneDim(space subspace.Space) int {
	if space.Backbone == nil {
		return 0
	}
	return space.Dim - space.Head.Dim()
}

// projection takes the spaces of a batch, which all have the same kind of backbone.
func (e *engine) projection(spaces []subspace.Space, x extent) projection {
	switch backbone := spaces[0].Backbone.(type) {
	case subspace.Sparse:
		return e.newSparse(spaces, x.dim)
	case *subspace.Fastfood:
		e.loadFastfood(backbone, x.dim)
		return fastfood{e, &e.fastfood}
	}
	panic(fmt.Sprintf("the projection %T is not supported", spaces[0].Backbone))
}
