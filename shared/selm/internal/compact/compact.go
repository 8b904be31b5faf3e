// Package compact is the construction in which θ only corrects the model where
// it is wrong, so that a better model gives a smaller ciphertext.
//
// A message is cut into chunks of tokens. Each has a θ of its own size, which
// stands for a bias on the logits (theta.go). The size is estimated from the
// model's surprise (estimate.go), and θ is found by approximate message passing
// (search.go) against a few rivals of each token (rivals.go).
//
// In comments T counts a chunk's tokens, S the bytes of its θ and K the rivals
// of a token, and V is the size of the vocabulary.
package compact

import (
	"context"
	"fmt"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/selm/internal/construction"
)

const (
	// usualGroupBytes of a message are held in memory, and released, together.
	usualGroupBytes = 64 << 10
	// largeModel is the number of weights from which the model's own pass takes far
	// longer than a search, so that a longer search is worth its smaller θ.
	largeModel = 8 << 20
)

// Construction implements construction.Construction.
type Construction struct{}

// Traits implements construction.Construction.
func (Construction) Traits() construction.Traits {
	return construction.Traits{Settings: []construction.Setting{
		construction.MaxSteps,
		{Name: "ratio", About: "first size tried for θ, over the estimate of its cross-entropy", Least: 0.1, Most: 100},
		{Name: "gain", About: "size of the change to the logits, in place of each chunk's own", Least: gainOf(0), Most: 10_000},
		{Name: "chunk", About: "tokens that share a θ and a context", Least: 1, Most: 1 << 12, Whole: true},
		{Name: "group", About: "most chunks that share a digest", Least: 1, Most: 1 << 10, Whole: true},
	}}
}

// NewEncoder implements construction.Construction.
func (Construction) NewEncoder(model *gpt.Model, o construction.Options) (construction.Encoder, error) {
	// Longer chunks give the model more context, but decode more slowly: attention
	// takes longer, which a small model feels first, and fewer go in parallel.
	chunk, usual := 64, effort{ratio: 1.5, growth: 0.05, maxSteps: 50}
	if model.Parameters() >= largeModel {
		chunk, usual = 256, effort{ratio: 1.47, growth: 0.03, maxSteps: 100}
	}
	p := envelope.Params{ChunkTokens: construction.Value(o, "chunk", min(chunk, model.Context))}
	if p.ChunkTokens > model.Context {
		return nil, fmt.Errorf("the setting chunk is %d, more than the model's context of %d", p.ChunkTokens, model.Context)
	}
	p.GroupChunks = construction.Value(o, "group", min(usualGroupBytes/p.ChunkTokens, 1<<10))
	usual.ratio, usual.maxSteps = construction.Value(o, "ratio", usual.ratio), construction.Value(o, "max-steps", usual.maxSteps)
	return &encoder{params: p, effort: usual, gain: construction.Value(o, "gain", 0.0)}, nil
}

// GroupsAtOnce implements construction.Construction.
func (Construction) GroupsAtOnce(p envelope.Params, _ backend.Backend) int {
	return max(usualGroupBytes/p.GroupBytes(), 1)
}

// CheckModel implements construction.Construction.
func (Construction) CheckModel(p envelope.Params, model *gpt.Model) error {
	if p.ChunkTokens > model.Context {
		return construction.ErrShortContext
	}
	return nil
}

// Theta implements construction.Construction.
func (Construction) Theta(_ envelope.Params, r envelope.Record) []float32 {
	theta := make([]float32, len(r.Theta)*sectionSize)
	for i, symbol := range r.Theta {
		at, sign := entry(i, symbol)
		theta[at] = sign
	}
	return theta
}

// Recital implements construction.Construction. It leaves Theta out, since Bias stands for it.
func (Construction) Recital(_ envelope.Params, model *gpt.Model, c construction.Chunk) backend.Recital {
	return backend.Recital{Prompt: []int32{model.Start}, Bias: biasOf(c.Seed, c.Record), Length: c.MaxBytes, MaxTokens: c.Length}
}

// Recite implements construction.Construction.
func (c Construction) Recite(ctx context.Context, b backend.Backend, p envelope.Params, chunks []construction.Chunk) ([][]byte, error) {
	return construction.ReciteTogether(ctx, c, b, p, chunks)
}
