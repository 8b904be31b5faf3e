// Package subspace holds the keyed projections P that turn a short vector θ
// into a change Pθ of a model's weights, and their transposes, which take a
// gradient back to θ. docs/format.md defines each of them.
//
// A model has two parts: the head is its output layer, and the backbone is all the rest.
package subspace

import (
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// A Space is the whole projection for one chunk. θ is the head's coordinates
// followed by the backbone's.
type Space struct {
	// Head changes the output layer. The zero Head leaves it as it is.
	Head Head
	// Backbone changes every other weight. It is nil when only the head is tuned.
	Backbone Backbone
	// Dim is the length of θ. With no backbone, any coordinates after the head's are unused.
	Dim int
}

// Split returns the two parts of θ, or of its gradient.
func (s Space) Split(theta []float32) (head, backbone []float32) {
	return theta[:s.Head.Dim()], theta[s.Head.Dim():s.Dim]
}

// A Backbone is a projection onto all of a model's tensors but the output layer.
// Several goroutines may use one at once.
type Backbone interface {
	// Project sets dst to base + Pθ.
	Project(t kernel.Threads, dst, base []gpt.Tensor, theta []float32)
	// Transpose sets dTheta to Pᵀ·grad.
	Transpose(t kernel.Threads, dTheta []float32, grad []gpt.Tensor)
}
