// Package selm encrypts by making a language model memorise the message
// (Stevens and Su, 2023), in the sealed form that docs/security.md argues for.
//
// Call Encrypt and Decrypt with a back end, such as cpu.New(tiny.Model(), …),
// and a secret from package envelope. Both stream, in memory that does not grow
// with the message.
package selm

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/subspace"
)

var (
	// ErrNoFit is a chunk that no attempt could memorise.
	ErrNoFit = errors.New("the message does not fit")
	// ErrModel is a model other than the one that encrypted the message.
	ErrModel = errors.New("wrong model")
)

// Options are the choices of Encrypt. The zero value is the default.
type Options struct {
	Tune envelope.Tune
	// Dim, if not zero, is the number of coordinates for each chunk, in place of
	// one that suits any content. A Dim fitted to a message tells how
	// predictable the message is.
	Dim int
	// ModelName is stored in the clear, to tell the reader which model to use.
	ModelName string
	// Progress, if set, is called as chunks are memorised.
	Progress func(Stats)

	// Test vectors set these.
	random      io.Reader
	groupChunks int
}

// Stats is the work done so far.
type Stats struct {
	Bytes, Tokens, Chunks int64
	// Steps counts optimiser updates, and Retries the subspaces given up on.
	Steps, Retries int64
}

const (
	// A small gain leaves the model's own preferences to be fought; with this
	// one a typical vote outweighs them some thirty times.
	defaultGain = 1024
	// groupChunks share a tag, which then adds 0.2% to the message's size.
	groupChunks = 256
)

// params sizes θ for the hardest content, in which every byte is a token. Each
// token is one constraint on each of the head's rows, and a row of ±1
// coordinates is quickly fitted when it has 2¼ for each constraint.
func (o Options) params(model *gpt.Model) (envelope.Params, error) {
	rank := subspace.Rank(model.Vocab)
	p := envelope.Params{
		Tune: o.Tune, Bits: 1, ChunkBytes: 64, DimFixed: 16 * rank, DimPerByte: (9*rank + 3) / 4,
		Gain: defaultGain, ModelID: model.ID(), ModelName: o.ModelName,
	}
	if o.Tune == envelope.TuneAll {
		// Every step of every chunk now rewrites the whole model, so chunks are
		// longer, and finer coordinates make the steps fewer.
		p.Bits, p.ChunkBytes, p.DimFixed, p.DimPerByte = 4, 256, 2*p.DimFixed, 2*p.DimPerByte
	}
	p.ChunkBytes = min(p.ChunkBytes, model.Context)
	if o.Dim != 0 {
		if o.Dim < envelope.MinDim || o.Dim > envelope.MaxDim {
			return p, fmt.Errorf("the dimension is %d, outside %d to %d", o.Dim, envelope.MinDim, envelope.MaxDim)
		}
		p.DimFixed, p.DimPerByte = o.Dim, 0
	}
	p.GroupChunks = min(cmp.Or(o.groupChunks, groupChunks), p.MostGroupChunks())
	return p, p.Check()
}

// space returns the projection for a chunk of n bytes.
func space(p envelope.Params, model *gpt.Model, seed subspace.Seed, n int) subspace.Space {
	s := subspace.Space{Dim: p.Dim(n)}
	rank := subspace.Rank(model.Vocab)
	s.Head = subspace.Head{Seed: seed, Rank: rank, Features: s.Dim / rank, Gain: float32(p.Gain)}
	if p.Tune == envelope.TuneAll {
		s.Head.Features /= 2
		s.Trunk = subspace.Sparse{Seed: seed}
	}
	return s
}

func encodeTheta(p envelope.Params, theta []float32) []byte {
	levels := make([]uint8, len(theta))
	for i, x := range theta {
		levels[i] = backend.Grid(p.Bits).Level(x)
	}
	return envelope.Pack(levels, p.Bits)
}

func decodeTheta(p envelope.Params, packed []byte, dim int) []float32 {
	theta := make([]float32, dim)
	for i, level := range envelope.Unpack(packed, dim, p.Bits) {
		theta[i] = backend.Grid(p.Bits).Value(level)
	}
	return theta
}
