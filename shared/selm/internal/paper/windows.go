package paper

import (
	"slices"

	"github.com/google/uuid"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
)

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
