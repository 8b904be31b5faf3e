// Package backend is the seam between the cipher and the hardware that
// fine-tunes and decodes. Its calls are coarse and take many chunks at once, so
// that a device can keep a whole loop to itself. Package cpu is the reference.
package backend

import (
	"context"

	"lmcipher/shared/gpt"
	"lmcipher/shared/subspace"
)

// A Backend runs one model. Its methods may be called concurrently, and answer
// in the order of their input.
type Backend interface {
	Model() *gpt.Model
	// Batch is the number of chunks that fills the hardware, when the trunk is
	// tuned or when it is not.
	Batch(trunk bool) int
	// Step evaluates each task at its θ.
	Step(ctx context.Context, tasks []Task, thetas [][]float32) ([]Evaluation, error)
	// Fit runs the optimiser on each task until it accepts a θ or gives up.
	Fit(ctx context.Context, tasks []Task, optimiser Optimiser) ([]Result, error)
	// Recite decodes greedily and returns each recital's bytes.
	Recite(ctx context.Context, recitals []Recital) ([][]byte, error)
}

// A Task is one chunk to memorise. Prompt and Tokens are not empty, and but for
// the last token fit the model's context.
type Task struct {
	Space          subspace.Space
	Prompt, Tokens []int32
	// Hinge sets the loss: for each token, the most by which any rival comes
	// within Hinge logits of it for each bit in which their ids differ, summed.
	Hinge float32
}

// Inputs returns what the model reads when it is told the right tokens.
func (t Task) Inputs() []int32 {
	return append(t.Prompt[:len(t.Prompt):len(t.Prompt)], t.Tokens[:len(t.Tokens)-1]...)
}

// An Evaluation says how well a θ does.
type Evaluation struct {
	Loss     float32
	Gradient []float32
	// For each token, Rivals has the best other token and Margins the lead over it.
	Rivals  []int32
	Margins []float32
}

// An Optimiser is a method of finding θ, with its settings.
type Optimiser interface {
	Start(Task) Search
}

// A Search is an Optimiser at work on one task.
type Search interface {
	// Theta returns the point to evaluate next.
	Theta() []float32
	// Advance takes that point's evaluation, which it may overwrite. Unless it
	// returns Continue, Theta stays as it was evaluated.
	Advance(*Evaluation) Verdict
}

// A Verdict is how a Search stands.
type Verdict int

// The verdicts.
const (
	Continue Verdict = iota
	Accept
	GiveUp
)

// A Result is the end of a Search.
type Result struct {
	// Theta is the accepted point, or nil if the optimiser gave up.
	Theta []float32
	// Steps counts the updates made.
	Steps int
}

// A Recital is one chunk to decode. Decoding ends once it has given Length
// bytes or more, or at a token with no bytes, or when the context is full.
type Recital struct {
	Space  subspace.Space
	Theta  []float32
	Prompt []int32
	Length int
}
