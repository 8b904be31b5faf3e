package selm

import (
	"fmt"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
)

// sealedMethod sizes θ for the hardest content, in which every byte is a token.
// Each token is one constraint on each of the head's rows, and a row of ±1
// coordinates is quickly fitted when it has 2¼ for each constraint.
func (o Options) sealedMethod(model *gpt.Model) (method, error) {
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
	p.Bits = setting(o, "bits", p.Bits)
	if p.ChunkBytes = setting(o, "chunk", min(p.ChunkBytes, model.Context)); p.ChunkBytes > model.Context {
		return method{}, fmt.Errorf("the setting chunk is %d, more than the model's context of %d", p.ChunkBytes, model.Context)
	}
	p.GroupChunks = setting(o, "group", min(256, p.MostGroupChunks()))
	// At this gain the votes outweigh whatever the model would rather say, so that
	// text it finds unlikely is no harder than any other.
	p.Gain = setting(o, "gain", 1024)

	// Rounding errors grow with the gain, so the margin does too.
	margin := max(float32(p.Gain)/256, 0.25)
	return method{
		Params:   p,
		hinge:    max(setting[float32](o, "hinge", 0.25)*float32(p.Gain), margin),
		attempts: setting(o, "attempts", 16),
		optimiser: backend.Quantised{
			Grid: backend.Grid(p.Bits), Margin: margin, MaxSteps: setting(o, "max-steps", 200),
			Momentum: setting[float32](o, "momentum", 0.7),
			Rate:     setting[float32](o, "rate", 0.5), Floor: setting[float32](o, "floor", 0.02),
		},
	}, nil
}
