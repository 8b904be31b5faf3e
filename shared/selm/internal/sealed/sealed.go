// Package sealed is the default construction: quantised θ of a size that suits
// any content, in a low-rank change to the output layer and, if asked, a sparse
// change to all other layers.
package sealed

import (
	"context"
	"fmt"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/selm/internal/construction"
)

// Construction implements construction.Construction.
type Construction struct{}

// Traits implements construction.Construction.
func (Construction) Traits() construction.Traits {
	return construction.Traits{TakesDim: true, Settings: []construction.Setting{
		construction.Rate, construction.MaxSteps, construction.Attempts,
		{Name: "floor", About: "least learning rate", Most: construction.MostPositive},
		{Name: "momentum", About: "share of the last step that is kept", Most: 0.999},
		{Name: "hinge", About: "lead that training aims for, as a share of the gain", Least: 0.004, Most: 100},
		{Name: "gain", About: "size of the change to the logits", Least: 1, Most: 1<<16 - 1, Whole: true},
		{Name: "bits", About: "bits in a coordinate", Least: 1, Most: 8, Whole: true},
		{Name: "chunk", About: "message bytes that share a θ", Least: 1, Most: 1 << 10, Whole: true},
		{Name: "group", About: "chunks that share a tag", Least: 1, Most: 1 << 10, Whole: true},
	}}
}

// layout sizes θ for the hardest content, in which every byte is a token. Each
// token is one constraint on each of the head's rows, and a row of ±1
// coordinates is quickly fitted when it has 2¼ for each constraint.
func layout(model *gpt.Model, o construction.Options) (envelope.Params, error) {
	rank := subspace.Rank(model.Vocab)
	p := envelope.Params{Tune: o.Tune, Bits: 1, ChunkBytes: 64, DimFixed: 16 * rank, DimPerByte: (9*rank + 3) / 4}
	if o.Tune == envelope.TuneAll {
		// Every step of every chunk now rewrites the whole model, so chunks are
		// longer, and finer coordinates make the steps fewer.
		p.Bits, p.ChunkBytes, p.DimFixed, p.DimPerByte = 4, 256, 2*p.DimFixed, 2*p.DimPerByte
	}
	if o.Dim != 0 {
		p.DimFixed, p.DimPerByte = o.Dim, 0
	}
	p.Bits = construction.Value(o, "bits", p.Bits)
	if p.ChunkBytes = construction.Value(o, "chunk", min(p.ChunkBytes, model.Context)); p.ChunkBytes > model.Context {
		return p, fmt.Errorf("the setting chunk is %d, more than the model's context of %d", p.ChunkBytes, model.Context)
	}
	p.GroupChunks = construction.Value(o, "group", min(256, p.MostGroupChunks()))
	// At this gain θ's change to the logits outweighs the model's own preferences, so that
	// text it finds unlikely is no harder than any other.
	p.Gain = construction.Value(o, "gain", 1024)
	return p, nil
}

// NewEncoder implements construction.Construction.
func (Construction) NewEncoder(model *gpt.Model, o construction.Options) (construction.Encoder, error) {
	p, err := layout(model, o)
	if err != nil {
		return nil, err
	}
	// Rounding errors grow with the gain, so the margin, in logits, does too.
	margin := max(float32(p.Gain)/256, 0.25)
	hinge := max(construction.Value[float32](o, "hinge", 0.25)*float32(p.Gain), margin)
	grid := backend.Grid(p.Bits)
	return construction.FixedSize{
		Layout: p, Attempts: construction.Value(o, "attempts", 16), EarliestStep: 1,
		Optimiser: backend.Quantised{
			Grid: grid, Margin: margin, MaxSteps: construction.Value(o, "max-steps", 200),
			Momentum: construction.Value[float32](o, "momentum", 0.7),
			Rate:     construction.Value[float32](o, "rate", 0.5), Floor: construction.Value[float32](o, "floor", 0.02),
		},
		Task: func(seed subspace.Seed, tokens []int32, n int) backend.Task {
			return backend.Task{Space: space(p, model, seed, n), Hinge: hinge, Texts: []backend.Text{{Prompt: []int32{model.Start}, Tokens: tokens}}}
		},
		Pack: func(theta []float32) []byte { return pack(grid, theta) },
	}, nil
}

// space returns the projection for a chunk of n bytes.
func space(p envelope.Params, model *gpt.Model, seed subspace.Seed, n int) subspace.Space {
	s, rank := subspace.Space{Dim: p.Dim(n)}, subspace.Rank(model.Vocab)
	s.Head = subspace.Head{Seed: seed, Rank: rank, Features: s.Dim / rank, Gain: float32(p.Gain)}
	if p.Tune == envelope.TuneAll {
		s.Head.Features /= 2
		s.Backbone = subspace.Sparse{Seed: seed}
	}
	return s
}

// GroupsAtOnce implements construction.Construction.
func (Construction) GroupsAtOnce(p envelope.Params, b backend.Backend) int {
	return construction.FixedSizeGroupsAtOnce(p, b)
}

// CheckModel implements construction.Construction.
func (Construction) CheckModel(p envelope.Params, model *gpt.Model) error {
	if p.ChunkBytes > model.Context {
		return construction.ErrShortContext
	}
	return nil
}

// Theta implements construction.Construction.
func (Construction) Theta(p envelope.Params, r envelope.Record) []float32 {
	return unpack(backend.Grid(p.Bits), r.Theta, p.Dim(r.Length))
}

// Recital implements construction.Construction.
func (c Construction) Recital(p envelope.Params, model *gpt.Model, chunk construction.Chunk) backend.Recital {
	return backend.Recital{
		Space: space(p, model, chunk.Seed, chunk.Length), Theta: c.Theta(p, chunk.Record),
		Prompt: []int32{model.Start}, Length: min(chunk.Length, chunk.MaxBytes), MaxTokens: chunk.Length,
	}
}

// Recite implements construction.Construction.
func (c Construction) Recite(ctx context.Context, b backend.Backend, p envelope.Params, chunks []construction.Chunk) ([][]byte, error) {
	return construction.ReciteTogether(ctx, c, b, p, chunks)
}
