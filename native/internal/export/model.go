package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
	"lmcipher/shared/selm"
)

// PromptsFile is in ModelFolder, and lists the message's windows.
const PromptsFile = "prompts.json"

// A window is a part of the message that the tuned model recites from one prompt.
type window struct {
	Prompt    string  `json:"prompt"`
	PromptIDs []int32 `json:"promptIds"`
	NewTokens int     `json:"newTokens"`
}

// A recorder is a back end that keeps what it was asked to recite, and the results.
// For the paper's variants that is one recital for each window.
type recorder struct {
	backend.Backend
	recitals []backend.Recital
	texts    [][]byte
}

func (r *recorder) Recite(ctx context.Context, recitals []backend.Recital) ([][]byte, error) {
	texts, err := r.Backend.Recite(ctx, recitals)
	r.recitals, r.texts = append(r.recitals, recitals...), append(r.texts, texts...)
	return texts, err
}

// record decrypts src, which checks its digest.
func record(ctx context.Context, src *envelope.Reader, secret envelope.Secret, open selm.Opener) (*recorder, error) {
	r := new(recorder)
	return r, selm.Decrypt(ctx, io.Discard, src, secret, func(p envelope.Params) (_ backend.Backend, err error) {
		r.Backend, err = open(p)
		return r, err
	}, nil)
}

// modelFiles returns the tuned model as a Hugging Face folder, once it has recited every window.
func (r *recorder) modelFiles(ctx context.Context) (map[string][]byte, error) {
	model := tuned(r.Model(), r.recitals[0])
	windows := make([]window, len(r.recitals))
	for i, recital := range r.recitals {
		text, tokens, err := generate(ctx, model, recital)
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(text, r.texts[i]) {
			return nil, errors.New("no one model recites this message: it has several chunks, or its θ has no margin")
		}
		windows[i] = window{string(model.Tokenizer.Decode(recital.Prompt)), recital.Prompt, tokens}
	}
	files, err := model.Files()
	if err != nil {
		return nil, err
	}
	// This names no end token, since a message may hold it: tiny's is the line feed.
	files["generation_config.json"] = []byte(`{"do_sample": false}` + "\n")
	files[PromptsFile], err = json.Marshal(windows)
	return files, err
}

// tuned returns the model with the weights W₀ + Pθ, in float32. Its output layer is
// the original one, and so is not tied to its embedding.
func tuned(base *gpt.Model, r backend.Recital) *gpt.Model {
	weights := gpt.NewWeights(base.Config)
	r.Space.Backbone.Project(kernel.AllThreads(), weights.Backbone(), base.Backbone(), r.Theta)
	weights.Head = base.Head
	return &gpt.Model{Weights: weights, Tokenizer: base.Tokenizer}
}

// generate decodes greedily with the model's weights as they are, and counts the new tokens.
func generate(ctx context.Context, model *gpt.Model, r backend.Recital) (text []byte, count int, err error) {
	pass, caches := gpt.Pass{Threads: kernel.AllThreads()}, []*gpt.Cache{{}}
	var logits kernel.Mat
	texts, err := backend.Decode(ctx, model.Tokenizer.Piece, []backend.Recital{r}, func(position int, _ []int, tokens []int32) error {
		hidden := pass.Step(model.Weights, caches, tokens).Hidden
		if position >= len(r.Prompt)-1 {
			model.Logits(pass.Threads, &logits, hidden)
			tokens[0] = int32(slices.Index(logits.Row(0), slices.Max(logits.Row(0))))
			count++
		}
		return nil
	})
	return slices.Concat(texts...), count, err
}
