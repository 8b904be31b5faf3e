// Package paper holds the three constructions of the SELM paper, which are for
// research and are not safe. Each fits a whole message with one θ of float32s
// in a Fastfood subspace. They differ only in their regulariser.
package paper

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"math"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/selm/internal/construction"
)

const (
	// DefaultDim is the paper's usual number of coordinates.
	DefaultDim = 10_000
	// MaxMessage is in bytes. The paper's longest message has under 14,000.
	MaxMessage = 1<<14 - 1
	// margin, in logits, stands in for the paper's check, which takes any lead at all.
	margin = 0.1
	// leastContext, in tokens, leaves some room after a prompt of 36.
	leastContext = 48
)

// A Construction implements construction.Construction.
type Construction struct {
	// target is the setting that the regulariser pulls θ to, and usualTarget its value on GPT-2.
	target      construction.Setting
	usualTarget float64
	// regulariser is nil if there is none.
	regulariser func(target float64) backend.Regulariser
	// adam has the paper's settings on GPT-2.
	adam backend.Adam
}

// The paper's variants.
var (
	Original = Construction{adam: backend.Adam{Rate: 2e-8, Clip: 1e5}}
	L2       = Construction{
		target: positive("alpha", "α, the norm that θ is pulled to"), usualTarget: 2e-5,
		regulariser: func(alpha float64) backend.Regulariser { return normTarget{alpha} },
		adam:        backend.Adam{Rate: 1e-8, Clip: 5e5, Lambda: 1e5, Warmup: 100},
	}
	Dist = Construction{
		target: positive("sigma", "σ, the deviation that θ's entries are pulled to"), usualTarget: 4e-7,
		regulariser: func(sigma float64) backend.Regulariser { return normalShape{sigma} },
		adam:        backend.Adam{Rate: 2e-8, Clip: 1e5, Lambda: 5e8, Warmup: 500},
	}
)

func positive(name, about string) construction.Setting {
	return construction.Setting{Name: name, About: about, Least: construction.LeastPositive, Most: construction.MostPositive}
}

// Traits implements construction.Construction.
func (c Construction) Traits() construction.Traits {
	settings := []construction.Setting{
		construction.Rate, construction.MaxSteps, construction.Attempts,
		{Name: "check-every", About: "steps between checks of the recital", Least: 1, Most: construction.MostSteps, Whole: true},
		positive("clip", "greatest norm of a gradient"),
		{Name: "decay", About: "steps over which the rate halves", Least: 1, Most: construction.MostSteps, Whole: true},
		{Name: "batch", About: "windows of a long message in one update", Least: 1, Most: 1 << 14, Whole: true},
	}
	if c.regulariser != nil {
		settings = append(settings,
			construction.Setting{Name: "lambda", About: "λ, the regulariser's full weight", Most: construction.MostPositive},
			construction.Setting{Name: "warmup", About: "steps over which λ rises", Most: construction.MostSteps, Whole: true},
			c.target)
	}
	return construction.Traits{Settings: settings, TakesDim: true, TakesRegulariser: c.regulariser != nil, MaxMessage: MaxMessage}
}

// optimiser gives the paper's settings on GPT-2. On a model with 1/s² as many
// weights the same θ changes far less, so the unit of θ is multiplied by s: the
// rate, α and σ grow by s, and what is measured per unit, λ and the clip, shrinks
// by it. Such a model also settles sooner, so the warm-up shrinks by √s, but not
// below the 100 steps that θ needs to grow to its target norm.
func (c Construction) optimiser(model *gpt.Model, o construction.Options) backend.Adam {
	s := math.Sqrt(float64(gpt.GPT2().Parameters()) / float64(model.Parameters()))
	a := c.adam
	if o.Dim >= 100_000 {
		a.Rate = 1e-8 // the paper's rate for its largest subspaces
	}
	if a.Regulariser = o.Regulariser; a.Regulariser == nil && c.regulariser != nil {
		a.Regulariser = c.regulariser(construction.Value(o, c.target.Name, c.usualTarget*s))
	}
	a.Margin = margin
	a.Rate = construction.Value(o, "rate", a.Rate*s)
	a.Clip = construction.Value(o, "clip", a.Clip/s)
	a.Lambda = construction.Value(o, "lambda", a.Lambda/s)
	a.Warmup = construction.Value(o, "warmup", max(int(float64(a.Warmup)/math.Sqrt(s)), min(a.Warmup, 100)))
	a.DecayEpochs, a.Batch = construction.Value(o, "decay", 2000), construction.Value(o, "batch", 1)
	a.CheckEvery, a.MaxEpochs = construction.Value(o, "check-every", 10), construction.Value(o, "max-steps", 10_000)
	return a
}

// NewEncoder implements construction.Construction.
func (c Construction) NewEncoder(model *gpt.Model, o construction.Options) (construction.Encoder, error) {
	if model.Context < leastContext {
		return nil, fmt.Errorf("the paper's prompts need a context of %d tokens, and the model has %d", leastContext, model.Context)
	}
	a := c.optimiser(model, o)
	if a.MaxEpochs < a.Warmup {
		return nil, fmt.Errorf("max-steps (%d) is less than warmup (%d), during which nothing is accepted", a.MaxEpochs, a.Warmup)
	}
	p := envelope.Params{Tune: envelope.TuneAll, Bits: 32, ChunkBytes: MaxMessage + 1, GroupChunks: 1, DimFixed: cmp.Or(o.Dim, DefaultDim)}
	firstCheck := (max(a.Warmup, 1) + a.CheckEvery - 1) / a.CheckEvery * a.CheckEvery
	return construction.FixedSize{
		Layout: p, Optimiser: a, Attempts: construction.Value(o, "attempts", 1), EarliestStep: min(firstCheck, a.MaxEpochs),
		Task: func(seed subspace.Seed, tokens []int32, n int) backend.Task {
			return backend.Task{Space: space(p, seed, n), Texts: windows(model, tokens)}
		},
		Check: func(tokens []int32) error { return checkDistinct(model, tokens) },
		Pack: func(theta []float32) []byte {
			packed, _ := binary.Append(nil, binary.BigEndian, theta) // cannot fail on floats
			return packed
		},
	}, nil
}

// space returns the projection for a chunk of n bytes.
func space(p envelope.Params, seed subspace.Seed, n int) subspace.Space {
	return subspace.Space{Dim: p.Dim(n), Backbone: &subspace.Fastfood{Seed: seed}}
}

// GroupsAtOnce implements construction.Construction.
func (Construction) GroupsAtOnce(p envelope.Params, b backend.Backend) int {
	return construction.FixedSizeGroupsAtOnce(p, b)
}

// CheckModel implements construction.Construction.
func (Construction) CheckModel(_ envelope.Params, model *gpt.Model) error {
	if model.Context < leastContext {
		return construction.ErrShortContext
	}
	return nil
}

// Theta implements construction.Construction.
func (Construction) Theta(p envelope.Params, r envelope.Record) []float32 {
	theta := make([]float32, p.Dim(r.Length))
	_, _ = binary.Decode(r.Theta, binary.BigEndian, theta) // the envelope has checked the size
	return theta
}

// Recital implements construction.Construction. It has the first window's prompt.
func (c Construction) Recital(p envelope.Params, model *gpt.Model, chunk construction.Chunk) backend.Recital {
	r := backend.Recital{Space: space(p, chunk.Seed, chunk.Length), Theta: c.Theta(p, chunk.Record), Length: min(chunk.Length, chunk.MaxBytes)}
	r.Prompt, r.MaxTokens = (&prompts{model: model}).next()
	return r
}

// Recite implements construction.Construction. It decodes one window at a time.
func (c Construction) Recite(ctx context.Context, b backend.Backend, p envelope.Params, chunks []construction.Chunk) ([][]byte, error) {
	texts := make([][]byte, len(chunks))
	for i, chunk := range chunks {
		r := c.Recital(p, b.Model(), chunk)
		for chain := (prompts{model: b.Model()}); r.Length > 0; {
			r.Prompt, r.MaxTokens = chain.next()
			r.MaxTokens = min(r.MaxTokens, r.Length)
			window, err := b.Recite(ctx, []backend.Recital{r})
			if err != nil {
				return nil, err
			}
			if len(window[0]) == 0 {
				return nil, envelope.ErrDigest
			}
			texts[i], r.Length = append(texts[i], window[0]...), r.Length-len(window[0])
		}
	}
	return texts, nil
}
