package gpt

import (
	"cmp"
	"encoding/json"
	"fmt"
)

// GPT2 returns the configuration of GPT-2 124M.
func GPT2() Config {
	return Config{
		Type: "gpt2", Vocab: 50257, Context: 1024, Width: 768, Layers: 12, Heads: 12, Inner: 3072,
		Activation: "gelu_new", Epsilon: 1e-5, ScaleByWidth: true, Tied: true, Start: 50256,
	}
}

func describeGPT2(b *builder) {
	c := b.Config
	b.layerNorm, b.inputMajor = true, true
	residual, normed, qkv, attended := b.slot(c.Width), b.slot(c.Width), b.slot(3*c.Width), b.slot(c.Width)
	up, active := b.slot(c.Inner), b.slot(c.Inner)

	b.add(Layer{Kind: TokenEmbedding, Out: residual, Weight: b.matrix("wte", c.Vocab, c.Width)})
	b.add(Layer{Kind: PositionEmbedding, Out: residual, Adds: true, Weight: b.matrix("wpe", c.Context, c.Width)})
	for i := range c.Layers {
		block := fmt.Sprintf("h.%d.", i)
		b.norm(block+"ln_1", normed, residual, c.Width)
		b.linear(block+"attn.c_attn", qkv, normed, true)
		b.add(Layer{Kind: Attention, Out: attended, In: []int{qkv, qkv, qkv}, Columns: [3]int{0, c.Width, 2 * c.Width}, Scale: c.attentionScale(i)})
		b.linear(block+"attn.c_proj", residual, attended, true).Adds = true

		b.norm(block+"ln_2", normed, residual, c.Width)
		b.linear(block+"mlp.c_fc", up, normed, true)
		b.add(Layer{Kind: Activation, Out: active, In: []int{up}})
		b.linear(block+"mlp.c_proj", residual, active, true).Adds = true
	}
	b.norm("ln_f", normed, residual, c.Width)
}

// gpt2File is config.json under GPT-2's own names. It points into a Config.
type gpt2File struct {
	Type         *string  `json:"model_type"`
	Vocab        *int     `json:"vocab_size"`
	Context      *int     `json:"n_positions"`
	Width        *int     `json:"n_embd"`
	Layers       *int     `json:"n_layer"`
	Heads        *int     `json:"n_head"`
	Inner        *int     `json:"n_inner"`
	Activation   *string  `json:"activation_function"`
	Epsilon      *float32 `json:"layer_norm_epsilon"`
	ScaleByWidth *bool    `json:"scale_attn_weights"`
	ScaleByLayer *bool    `json:"scale_attn_by_inverse_layer_idx"`
	Tied         *bool    `json:"tie_word_embeddings"`
	Start        *int32   `json:"bos_token_id"`
}

func gpt2FileOf(c *Config) *gpt2File {
	return &gpt2File{
		&c.Type, &c.Vocab, &c.Context, &c.Width, &c.Layers, &c.Heads, &c.Inner,
		&c.Activation, &c.Epsilon, &c.ScaleByWidth, &c.ScaleByLayer, &c.Tied, &c.Start,
	}
}

func gpt2Fields(c Config) any { return gpt2FileOf(&c) }

// parseGPT2 gives an absent field GPT-2's value. A size under its generic name
// overrides the same size under GPT-2's own name.
func parseGPT2(data []byte) (Config, error) {
	return parseGPT2With(data, func(c *Config) any {
		return &struct {
			Context *int `json:"max_position_embeddings"`
			Width   *int `json:"hidden_size"`
			Layers  *int `json:"num_hidden_layers"`
			Heads   *int `json:"num_attention_heads"`
		}{&c.Context, &c.Width, &c.Layers, &c.Heads}
	})
}

// parseGPT2With reads GPT-2's own fields, and then those of the struct that
// overrides returns, which point into the configuration.
func parseGPT2With(data []byte, overrides func(*Config) any) (Config, error) {
	c := GPT2()
	c.Type, c.Inner = "", 0
	err := cmp.Or(json.Unmarshal(data, gpt2FileOf(&c)), json.Unmarshal(data, overrides(&c)))
	c.Inner, c.Start = cmp.Or(c.Inner, 4*c.Width), validStart(c.Start, c.Vocab)
	return c, err
}
