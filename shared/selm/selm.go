// Package selm encrypts by making a language model memorise the message
// (Stevens and Su, 2023). The default is the sealed form that docs/security.md
// argues for. The paper's own variants are here for research, and are not safe.
//
// Call Encrypt and Decrypt with a back end, such as cpu.New(tiny.Model(), …),
// and a secret from package envelope. Both stream, in memory that does not grow
// with the message.
package selm

import (
	"errors"
	"fmt"
	"io"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
)

var (
	// ErrNoFit is a chunk that no attempt could memorise.
	ErrNoFit = errors.New("the message does not fit")
	// ErrModel is a model other than the one that encrypted the message.
	ErrModel = errors.New("wrong model")
)

// Options are the choices of Encrypt. The zero value is the default.
type Options struct {
	Variant envelope.Variant
	// Tune matters only to the sealed variant; the others tune all layers.
	Tune envelope.Tune
	// Dim, if not zero, is the number of coordinates for each chunk, in place of
	// one that suits any content. A Dim fitted to a message tells how
	// predictable the message is.
	Dim int
	// Set changes settings by name; Settings lists them.
	Set map[string]float64
	// Regulariser, if set, replaces that of the variant l2 or dist.
	Regulariser backend.Regulariser
	// ModelName is stored in the clear, to tell the reader which model to use.
	ModelName string

	// Progress, if set, is called as chunks are memorised.
	Progress func(Stats)
	// Trace, if set, is called after each evaluation of a θ, concurrently for
	// different chunks. What it is told reveals much about the message.
	Trace func(Step)
	// Salt is for experiments that must be repeatable, with throwaway keys. If it
	// is set it replaces the random source, and a salt used twice with one key
	// breaks the cipher.
	Salt io.Reader
}

// Stats is the work done so far.
type Stats struct {
	Bytes, Tokens, Chunks int64
	// Steps counts optimiser steps, and Retries the subspaces given up on.
	Steps, Retries int64
}

// A method is how a variant encrypts with a given model and options.
type method struct {
	envelope.Params
	optimiser backend.Optimiser
	hinge     float32
	// attempts subspaces are tried for a chunk before the message is refused.
	attempts int
}

// Check reports options that are wrong whatever the model.
func (o Options) Check() error {
	if o.Dim != 0 && (o.Dim < envelope.MinDim || o.Dim > envelope.MaxDim) {
		return fmt.Errorf("the dimension is %d, outside %d to %d", o.Dim, envelope.MinDim, envelope.MaxDim)
	}
	if o.Regulariser != nil && o.Variant != envelope.L2 && o.Variant != envelope.Dist {
		return fmt.Errorf("the variant %v takes no regulariser", o.Variant)
	}
	return checkSettings(o.Variant, o.Set)
}

// LeastSteps returns the fewest steps in which a chunk that the model does not
// already recite can be memorised, or the reason why the options do not suit the model.
func (o Options) LeastSteps(model *gpt.Model) (int, error) {
	m, err := o.method(model)
	if a, ok := m.optimiser.(backend.Adam); ok {
		return min((max(a.Warmup, 1)+a.CheckEvery-1)/a.CheckEvery*a.CheckEvery, a.MaxEpochs), err
	}
	return 1, err
}

func (o Options) method(model *gpt.Model) (m method, err error) {
	if err := o.Check(); err != nil {
		return m, err
	}
	if o.Variant == envelope.Sealed {
		m, err = o.sealedMethod(model)
	} else {
		m, err = o.paperMethod(model)
	}
	if err != nil {
		return m, err
	}
	m.Variant, m.ModelID, m.ModelName = o.Variant, model.ID(), o.ModelName
	return m, m.Check()
}

// space returns the projection for a chunk of n bytes.
func space(p envelope.Params, model *gpt.Model, seed subspace.Seed, n int) subspace.Space {
	s := subspace.Space{Dim: p.Dim(n)}
	if p.Variant != envelope.Sealed {
		s.Trunk = &subspace.Fastfood{Seed: seed}
		return s
	}
	rank := subspace.Rank(model.Vocab)
	s.Head = subspace.Head{Seed: seed, Rank: rank, Features: s.Dim / rank, Gain: float32(p.Gain)}
	if p.Tune == envelope.TuneAll {
		s.Head.Features /= 2
		s.Trunk = subspace.Sparse{Seed: seed}
	}
	return s
}
