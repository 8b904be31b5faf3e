package selm

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/google/uuid"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
)

const (
	// PaperDim is the paper's usual number of coordinates.
	PaperDim = 10_000
	// PaperLimit is the longest message for the paper's variants, which fit it all
	// into one θ. The paper's longest has under 14,000 bytes.
	PaperLimit = 1<<14 - 1
	// paperMargin stands in for the paper's check, which takes any lead at all.
	paperMargin = 0.1
	// paperContext leaves some room after a prompt of 36 tokens.
	paperContext = 48
)

// paperMethod gives the paper's settings on GPT-2. On a model with 1/s² as many
// weights the same θ changes far less, so the unit of θ is multiplied by s: the
// rate, α and σ grow by s, and what is measured per unit, λ and the clip, shrinks
// by it. Such a model also settles sooner, so the warm-up shrinks by √s, but not
// below the 100 steps that θ needs to grow to its target norm.
func (o Options) paperMethod(model *gpt.Model) (method, error) {
	if model.Context < paperContext {
		return method{}, fmt.Errorf("the paper's prompts need a context of %d tokens, and the model has %d", paperContext, model.Context)
	}
	s := math.Sqrt(float64(gpt.GPT2().Parameters()) / float64(model.Parameters()))
	dim := cmp.Or(o.Dim, PaperDim)
	a := backend.Adam{Rate: 2e-8, Clip: 1e5, Margin: paperMargin}
	if dim >= 100_000 {
		a.Rate = 1e-8
	}
	switch o.Variant {
	case envelope.L2:
		a.Rate, a.Clip, a.Lambda, a.Warmup = 1e-8, 5e5, 1e5, 100
		a.Regulariser = NormTarget{setting(o, "alpha", 2e-5*s)}
	case envelope.Dist:
		a.Lambda, a.Warmup = 5e8, 500
		a.Regulariser = NormalShape{setting(o, "sigma", 4e-7*s)}
	}
	if o.Regulariser != nil {
		a.Regulariser = o.Regulariser
	}
	a.Warmup = max(int(float64(a.Warmup)/math.Sqrt(s)), min(a.Warmup, 100))
	a.Rate, a.Clip, a.Lambda = setting(o, "rate", a.Rate*s), setting(o, "clip", a.Clip/s), setting(o, "lambda", a.Lambda/s)
	a.Warmup, a.DecayEpochs, a.Batch = setting(o, "warmup", a.Warmup), setting(o, "decay", 2000), setting(o, "batch", 1)
	a.CheckEvery, a.MaxEpochs = setting(o, "check-every", 10), setting(o, "max-steps", 10_000)
	if a.MaxEpochs < a.Warmup {
		return method{}, fmt.Errorf("max-steps (%d) is less than warmup (%d), during which nothing is accepted", a.MaxEpochs, a.Warmup)
	}
	return method{
		Params: envelope.Params{
			Tune: envelope.TuneAll, Bits: envelope.FloatBits, ChunkBytes: PaperLimit + 1, GroupChunks: 1, DimFixed: dim,
		},
		optimiser: a, attempts: setting(o, "attempts", 1),
	}, nil
}

const firstPrompt = "134b1f74-e9b9-4e94-96c5-2dfe56bc8a31"

// prompts is the paper's public chain of UUIDs. Each leads one window of the message.
type prompts struct {
	model *gpt.Model
	last  uuid.UUID
}

// next returns a prompt, and the message tokens that fit between it and an end token.
func (p *prompts) next() (prompt []int32, room int) {
	if p.last == uuid.Nil {
		p.last = uuid.MustParse(firstPrompt)
	} else {
		p.last = uuid.NewMD5(p.last, []byte("i-like-nlp"))
	}
	prompt = p.model.Tokenizer.EncodePrompt([]byte(p.last.String()))
	return prompt, p.model.Context - 1 - len(prompt)
}

// windows cuts a message into the paper's training sequences. Each closes with
// the model's start token, which in GPT-2 is also its end of text, and is padded
// with it to the longest. The paper masks padding from attention and we do not,
// which changes only what the padding itself sees.
func windows(model *gpt.Model, tokens []int32) (texts []backend.Text) {
	longest := 0
	for p := (prompts{model: model}); len(tokens) > 0; {
		prompt, room := p.next()
		n := min(room, len(tokens))
		texts = append(texts, backend.Text{Prompt: prompt, Tokens: append(tokens[:n:n], model.Start)})
		tokens, longest = tokens[n:], max(longest, len(prompt)+n+1)
	}
	for i := range texts {
		t := &texts[i]
		t.Padding = longest - len(t.Prompt) - len(t.Tokens)
		t.Tokens = append(t.Tokens, slices.Repeat([]int32{model.Start}, t.Padding)...)
	}
	return texts
}
