// Package construction is the interface between package selm and the ways in
// which it can turn a message into θ, with the parts that those ways share.
package construction

import (
	"context"
	"errors"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// ErrNoFit is a chunk that no attempt could memorise.
var ErrNoFit = errors.New("the message does not fit")

// ErrShortContext is a ciphertext whose chunks the model cannot hold.
var ErrShortContext = errors.New("the model's context is too short for it")

// A Construction decides how a message is cut into chunks, the subspace that θ
// lies in, how θ is found, and the bytes that stand for it. Package envelope
// encrypts those bytes unless the variant's row in its table says otherwise.
type Construction interface {
	Traits() Traits
	// NewEncoder is given options that agree with the traits.
	NewEncoder(*gpt.Model, Options) (Encoder, error)
	// GroupsAtOnce returns the number of groups that fill the back end.
	GroupsAtOnce(envelope.Params, backend.Backend) int

	// CheckModel reports why a ciphertext cannot be recited by the model that it names.
	CheckModel(envelope.Params, *gpt.Model) error
	// Theta returns a record's coordinates.
	Theta(envelope.Params, envelope.Record) []float32
	// Recital returns the work of decoding a chunk, or its start if that takes several.
	Recital(envelope.Params, *gpt.Model, Chunk) backend.Recital
	// Recite returns the text of each chunk.
	Recite(context.Context, backend.Backend, envelope.Params, []Chunk) ([][]byte, error)
}

// Traits say what a construction accepts, whatever the model.
type Traits struct {
	Settings                   []Setting
	TakesDim, TakesRegulariser bool
	// MaxMessage is the length in bytes of the longest message, or 0 if there is no limit.
	MaxMessage int
}

// Options are the part of selm.Options that a construction acts on.
type Options struct {
	Tune        envelope.Tune
	Dim         int
	Set         map[string]float64
	Regulariser backend.Regulariser
}

// An Encoder is a construction that has been set up for a model and options.
type Encoder interface {
	// Params returns the header's parameters, but for the variant and the model.
	Params() envelope.Params
	// LeastSteps returns the fewest steps in which a chunk that the model does not
	// already recite can be memorised.
	LeastSteps() int
	// Memorise returns the records of each group. Only the last group can be short.
	Memorise(ctx context.Context, job Job, groups [][]byte) ([][]envelope.Record, error)
}

// A Job is what an Encoder needs to work on some groups of a message.
type Job struct {
	Backend backend.Backend
	// FirstChunk counts the message's chunks before these groups, and Offset its bytes.
	FirstChunk, Offset int64
	// Seed returns the secret seed for an attempt at a chunk, to any goroutine.
	Seed func(chunk uint64, attempt uint8) [32]byte
	// Trace, if set, is told of every evaluation of a θ, from any goroutine.
	Trace func(chunk int64, attempt int, task *backend.Task, o backend.Observation)
	// Report is given the work done since its last call, from the caller's goroutine.
	Report func(Work)
}

// Work is an amount of memorising. Its fields are those of selm.Stats.
type Work struct {
	Bytes, Tokens, Chunks int64
	Steps, Retries        int64
}

// A Chunk is a record to recite.
type Chunk struct {
	envelope.Record
	Seed subspace.Seed
	// MaxBytes ends the decoding, once it has given that many bytes or more.
	MaxBytes int
}

// ReciteTogether is Construction.Recite where one recital decodes a whole chunk.
func ReciteTogether(ctx context.Context, c Construction, b backend.Backend, p envelope.Params, chunks []Chunk) ([][]byte, error) {
	recitals := make([]backend.Recital, len(chunks))
	eachChunk(len(chunks), func(i int) { recitals[i] = c.Recital(p, b.Model(), chunks[i]) })
	return b.Recite(ctx, recitals)
}

// eachChunk does the host's own work on n chunks with all threads, since a GPU waits meanwhile.
func eachChunk(n int, do func(i int)) {
	const cost = 1 << 14 // the multiply-adds that take as long as a chunk's share
	kernel.AllThreads().For(n, cost, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			do(i)
		}
	})
}
