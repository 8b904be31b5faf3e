// Package selm encrypts by making a language model memorise the message
// (Stevens and Su, 2023). The default is the sealed form that docs/security.md
// argues for. The variant compact gives a far smaller ciphertext, whose size tells
// how predictable the message is. The paper's own variants are here for
// research, and are not safe.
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
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/selm/internal/compact"
	"lmcipher/shared/selm/internal/construction"
	"lmcipher/shared/selm/internal/paper"
	"lmcipher/shared/selm/internal/sealed"
)

// constructions has an entry for each of envelope.Variants.
var constructions = map[envelope.Variant]construction.Construction{
	envelope.Sealed:   sealed.Construction{},
	envelope.Original: paper.Original,
	envelope.L2:       paper.L2,
	envelope.Dist:     paper.Dist,
	envelope.Compact:  compact.Construction{},
}

const (
	// PaperDim is the paper's usual number of coordinates.
	PaperDim = paper.DefaultDim
	// PaperLimit is the length in bytes of the longest message for the paper's variants.
	PaperLimit = paper.MaxMessage
)

var (
	// ErrNoFit is a chunk that no attempt could memorise.
	ErrNoFit = construction.ErrNoFit
	// ErrModel is a model other than the one that encrypted the message.
	ErrModel = errors.New("wrong model")
)

// Options are the choices of Encrypt. The zero value is the default.
type Options struct {
	Variant envelope.Variant
	// Tune matters only to the sealed variant; the paper's tune all layers.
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

// construction returns the variant's, or what is wrong with the options whatever the model.
func (o Options) construction() (construction.Construction, error) {
	c, known := constructions[o.Variant]
	if !known {
		return nil, fmt.Errorf("%v is not one that this version knows", o.Variant)
	}
	traits := c.Traits()
	switch {
	case o.Dim != 0 && !traits.TakesDim:
		return nil, fmt.Errorf("the variant %v chooses its own dimensions", o.Variant)
	case o.Dim != 0 && (o.Dim < envelope.MinDim || o.Dim > envelope.MaxDim):
		return nil, fmt.Errorf("the dimension is %d, outside %d to %d", o.Dim, envelope.MinDim, envelope.MaxDim)
	case o.Regulariser != nil && !traits.TakesRegulariser:
		return nil, fmt.Errorf("the variant %v takes no regulariser", o.Variant)
	case o.Tune == envelope.TuneAll && !o.Variant.CanTune(o.Tune):
		return nil, fmt.Errorf("the variant %v tunes only the output layer", o.Variant)
	}
	return c, checkSettings(o.Variant, traits.Settings, o.Set)
}

// Check reports options that are wrong whatever the model.
func (o Options) Check() error {
	_, err := o.construction()
	return err
}

// Streams reports whether the variant takes messages of any length, a chunk at
// a time. The others fit a whole message with one θ.
func (o Options) Streams() bool {
	c, known := constructions[o.Variant]
	return known && c.Traits().MaxMessage == 0
}

// LeastSteps returns the fewest steps in which a chunk that the model does not
// already recite can be memorised, or the reason why the options do not suit the model.
func (o Options) LeastSteps(model *gpt.Model) (int, error) {
	encoder, _, err := o.encoder(model)
	if err != nil {
		return 0, err
	}
	return encoder.LeastSteps(), nil
}

// encoder sets the variant up for a model, and returns the parameters of its header too.
func (o Options) encoder(model *gpt.Model) (encoder construction.Encoder, p envelope.Params, err error) {
	c, err := o.construction()
	if err != nil {
		return nil, p, err
	}
	encoder, err = c.NewEncoder(model, construction.Options{Tune: o.Tune, Dim: o.Dim, Set: o.Set, Regulariser: o.Regulariser})
	if err != nil {
		return nil, p, err
	}
	p = encoder.Params()
	p.Variant, p.ModelID, p.ModelName = o.Variant, model.ID(), o.ModelName
	return encoder, p, p.Check()
}
