// Package backend is the interface between the cipher and the hardware that
// fine-tunes and decodes. A message is cut into chunks, each with a vector θ of its
// own that changes the model (see package subspace). Each call takes many chunks, so
// that a device can run a whole loop by itself. Package cpu is the reference.
package backend

import (
	"context"
	"slices"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/gpt"
)

// A Backend runs one model. Its methods may be called concurrently, and return
// their results in the order of their input.
type Backend interface {
	Model() *gpt.Model
	// Batch returns the number of chunks that keeps the hardware busy, when the
	// backbone is tuned or when only the head is.
	Batch(backbone bool) int
	// Step evaluates each task's first text at its θ.
	Step(ctx context.Context, tasks []Task, thetas [][]float32) ([]Evaluation, error)
	// Fit runs the optimiser on each task until it accepts a θ or gives up.
	Fit(ctx context.Context, tasks []Task, optimiser Optimiser) ([]Result, error)
	// FitBias runs the untuned model on each task's first text, and has search
	// find a bias from the logits. The tasks' spaces are not used.
	FitBias(ctx context.Context, tasks []Task, search BiasSearch) ([]Result, error)
	// Recite decodes greedily and returns each recital's bytes.
	Recite(ctx context.Context, recitals []Recital) ([][]byte, error)
	// Close frees what the back end holds on its device. No call may follow it.
	Close()
}

// A Task is the text of one chunk, which one θ must make the model recite.
//
// If its space has a head, it has one text, and the loss is a hinge loss summed over
// that text's tokens. Each token should lead every other token by Hinge logits for
// each bit in which their ids differ, and its loss is the greatest shortfall.
// Otherwise the loss is a text's mean cross-entropy, prompt included.
type Task struct {
	// ID is for the caller's use.
	ID int
	// Offset is where the task's text starts in its message, in bytes. After a GPU
	// has fitted a message, the CPU checks every task near its start.
	Offset int64
	Space  subspace.Space
	Texts  []Text
	Hinge  float32
	// Observer, if set, is told by Fit of each evaluation, wherever the optimiser
	// runs. The observers of different tasks may be called concurrently.
	Observer func(Observation)
}

// A Text is tokens to recite after a prompt. Neither is empty, and together they
// are at most one token longer than the model's context.
type Text struct {
	Prompt, Tokens []int32
	// The last Padding tokens count in the loss, but need not be recited.
	Padding int
}

// Inputs returns what the model reads in training: the prompt and all tokens but the last.
func (t Text) Inputs() []int32 { return slices.Concat(t.Prompt, t.Tokens[:len(t.Tokens)-1]) }

// Positions returns the number of Inputs.
func (t Text) Positions() int { return len(t.Prompt) + len(t.Tokens) - 1 }

// An Evaluation is the loss of a θ on a text, its gradient, and how safely each token is recited.
type Evaluation struct {
	Loss     float32
	Gradient []float32
	// For each token, Rivals has the other token with the greatest logit, and Margins
	// has the token's lead over that rival, in logits. A negative margin is a wrong token.
	Rivals  []int32
	Margins []float32
	// Penalty is set by a Search that has a regulariser.
	Penalty float64
}

// LeastMargin returns the smallest margin, which is NaN if any margin is.
func (e *Evaluation) LeastMargin() float32 { return slices.Min(e.Margins) }

// An Optimiser is a method of finding θ, with its settings.
type Optimiser interface {
	Start(Task) Search
}

// A Search is an Optimiser at work on one task.
type Search interface {
	// Next returns the point to evaluate next, and on which of the task's texts.
	Next() (theta []float32, text int)
	// Advance takes that point's evaluation, and may set its Penalty. Unless it
	// returns Continue, θ stays as it was evaluated.
	Advance(*Evaluation) Status
	// Steps counts the steps taken.
	Steps() int
}

// A Status says whether a Search goes on, has accepted its θ, or has given up.
type Status int

// The values of Status. shaders/include/search.wgsl repeats them.
const (
	Continue Status = iota
	Accept
	GiveUp
)

// A Result is the end of a Search.
type Result struct {
	// Theta is the accepted point, or nil if the optimiser gave up.
	Theta []float32
	Steps int
}

// A Recital is one chunk to decode greedily. Decoding ends once it has given Length
// bytes or more, or MaxTokens tokens, or a token with no bytes. Its Positions must
// fit the model's context.
type Recital struct {
	Space             subspace.Space
	Theta             []float32
	Prompt            []int32
	Length, MaxTokens int
	// Bias, if not nil, has subspace.CodeBits numbers for each of MaxTokens. They
	// change that token's logits as subspace.Codes describes.
	Bias []float32
}

// Positions returns the most tokens that the model will read.
func (r Recital) Positions() int { return len(r.Prompt) + r.MaxTokens - 1 }
