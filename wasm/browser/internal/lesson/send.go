package lesson

import (
	"bytes"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/selm"
)

const (
	// maxSteps is the number of steps of the optimiser after which a demonstration gives up.
	// The recorded runs by length and by model have the same limit.
	maxSteps = 300
	// shownEntries is how many entries of θ, and of the change to the weights, the page is given. No θ has fewer.
	shownEntries = envelope.MinDim
	// maxFrames is the most steps that the overview shows. Each costs a decoding of the message.
	maxFrames = 21
)

// encrypt encrypts the message under a new key and salt. OnStep, if not nil, is called with the number of each step.
func encrypt(ctx context.Context, r *rand.Rand, b backend.Backend, message string, o selm.Options, onStep func(int)) (envelope.Key, []byte, selm.Stats, error) {
	key := envelope.Key(randomSeed(r))
	if err := checkMessage(message); err != nil {
		return key, nil, selm.Stats{}, err
	}
	o.Salt = rand.NewChaCha8(randomSeed(r))
	if trace := o.Trace; onStep != nil {
		o.Trace = func(s selm.Step) {
			onStep(s.Step)
			if trace != nil {
				trace(s)
			}
		}
	}
	var ciphertext bytes.Buffer
	stats, err := selm.Encrypt(ctx, &ciphertext, strings.NewReader(message), key, b, o)
	return key, ciphertext.Bytes(), stats, err
}

// originalVariant returns the options for the paper's original variant in dim dimensions.
func originalVariant(dim int) selm.Options {
	return selm.Options{Variant: envelope.Original, Dim: dim, Set: map[string]float64{"max-steps": maxSteps}}
}

// A Trial is one attempt to memorise a message. Steps are counted as `lmcipher experiment memorize` counts them.
type Trial struct {
	Memorised bool  `json:"memorised"`
	Steps     int64 `json:"steps"`
}

// Memorise runs the paper's original variant in dim dimensions.
func Memorise(ctx context.Context, r *rand.Rand, b backend.Backend, message string, dim int, onStep func(int)) (Trial, error) {
	_, _, stats, err := encrypt(ctx, r, b, message, originalVariant(dim), onStep)
	if errors.Is(err, selm.ErrNoFit) {
		return Trial{false, stats.Steps}, nil
	}
	return Trial{err == nil, stats.Steps}, err
}

// A Frame is the model under one θ and one projection.
type Frame struct {
	Step int `json:"step"`
	// Theta and Change are the first few entries of θ and of Pθ.
	Theta  []float32 `json:"theta"`
	Change []float32 `json:"change"`
	// Recital is what the model with those weights writes.
	Recital string `json:"recital"`
}

// A Journey records Alice's encryption of a message, and what Bob and Eve get from the ciphertext.
type Journey struct {
	// Frames follow Alice's model from the first step to the last.
	Frames []Frame `json:"frames"`
	// Weights is the number of the model's weights, and Dim that of θ's entries.
	Weights int `json:"weights"`
	Dim     int `json:"dim"`
	// Bob decrypts with the key, and Eve projects the same θ with a guessed one.
	Bob string `json:"bob"`
	Eve Frame  `json:"eve"`
}

// Send encrypts a message with the paper's original variant, and decrypts it as Bob and as Eve.
func Send(ctx context.Context, r *rand.Rand, b backend.Backend, message string, dim int, onStep func(int)) (Journey, error) {
	var task *backend.Task
	var thetas [][]float32 // θ at the start of each step
	o := originalVariant(dim)
	o.Trace = func(s selm.Step) {
		if task = s.Task; s.Step == len(thetas) {
			thetas = append(thetas, slices.Clone(s.Theta))
		}
	}
	key, ciphertext, _, err := encrypt(ctx, r, b, message, o, onStep)
	if err != nil {
		return Journey{}, err
	}
	src, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err != nil {
		return Journey{}, err
	}
	var bob strings.Builder
	if err := selm.Decrypt(ctx, &bob, src, key, selm.Using(b), nil); err != nil {
		return Journey{}, err
	}

	model, last := b.Model(), len(thetas)-1
	tuned := gpt.NewWeights(model.Config)
	tuned.Head = model.Head // the paper leaves the output layer as it is
	frame := func(projection subspace.Backbone, step int) (Frame, error) {
		f := Frame{Step: step, Theta: thetas[step][:shownEntries]}
		projection.Project(1, tuned.Backbone(), model.Backbone(), thetas[step])
		for i, weight := range tuned.Token.Data[:shownEntries] {
			f.Change = append(f.Change, weight-model.Token.Data[i])
		}
		// This back end is given the changed weights and no key, as is anyone who gets the whole change.
		// It is new for each frame, since a model must not change while it is in use.
		keyless := cpu.New(&gpt.Model{Weights: tuned, Tokenizer: model.Tokenizer}, 1)
		said, err := keyless.Recite(ctx, []backend.Recital{{Prompt: task.Texts[0].Prompt, Length: len(message), MaxTokens: len(message)}})
		f.Recital = string(slices.Concat(said...))
		return f, err
	}

	j := Journey{Frames: make([]Frame, min(last+1, maxFrames)), Weights: model.Parameters(), Dim: task.Space.Dim, Bob: bob.String()}
	for i := range j.Frames {
		if j.Frames[i], err = frame(task.Space.Backbone, i*last/max(len(j.Frames)-1, 1)); err != nil {
			return Journey{}, err
		}
	}
	j.Eve, err = frame(&subspace.Fastfood{Seed: randomSeed(r)}, last)
	return j, err
}
