package gpt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
)

// Config is the part of a Hugging Face config.json that decides a model's output.
type Config struct {
	Vocab   int `json:"vocab_size"`
	Context int `json:"n_positions"`
	Width   int `json:"n_embd"`
	Layers  int `json:"n_layer"`
	Heads   int `json:"n_head"`
	// Inner is the width of each block's feed-forward layer.
	Inner      int     `json:"n_inner"`
	Activation string  `json:"activation_function"`
	Epsilon    float32 `json:"layer_norm_epsilon"`
	// Attention scores are divided by the root of a head's width if ScaleByWidth,
	// and by the layer's number, from 1, if ScaleByLayer.
	ScaleByWidth bool `json:"scale_attn_weights"`
	ScaleByLayer bool `json:"scale_attn_by_inverse_layer_idx"`
	// Tied says that the token embedding is also the output layer.
	Tied bool `json:"tie_word_embeddings"`
	// Start is the token that a text with no prompt is continued from.
	Start int32 `json:"bos_token_id"`
}

// GPT2 returns the configuration of GPT-2 124M.
func GPT2() Config {
	return Config{
		Vocab: 50257, Context: 1024, Width: 768, Layers: 12, Heads: 12, Inner: 3072,
		Activation: "gelu_new", Epsilon: 1e-5, ScaleByWidth: true, Tied: true, Start: 50256,
	}
}

// parseConfig reads a config.json as transformers does: an absent field has
// GPT-2's value, and a size under its generic name overrides GPT-2's own name.
func parseConfig(data []byte) (Config, error) {
	return parseConfigWith(data, func(c *Config) any {
		return &struct {
			Context *int `json:"max_position_embeddings"`
			Width   *int `json:"hidden_size"`
			Layers  *int `json:"num_hidden_layers"`
			Heads   *int `json:"num_attention_heads"`
		}{&c.Context, &c.Width, &c.Layers, &c.Heads}
	})
}

// parseConfigWith reads GPT-2's own fields, and then those of the struct that
// aliases returns, which point into the configuration.
func parseConfigWith(data []byte, aliases func(*Config) any) (Config, error) {
	var kind struct {
		Type string `json:"model_type"`
	}
	if err := json.Unmarshal(data, &kind); err != nil {
		return Config{}, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	if kind.Type == "" {
		return Config{}, fmt.Errorf("%s has no model_type; only GPT-2's architecture (\"gpt2\") is supported", ConfigFile)
	}
	if kind.Type != "gpt2" {
		return Config{}, fmt.Errorf("the architecture is %q; only GPT-2's (\"gpt2\") is supported", kind.Type)
	}
	c := GPT2()
	c.Inner = 0
	if err := cmp.Or(json.Unmarshal(data, &c), json.Unmarshal(data, aliases(&c))); err != nil {
		return Config{}, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	if c.Inner == 0 {
		c.Inner = 4 * c.Width
	}
	// A model with its own small vocabulary often keeps GPT-2's default start token.
	if c.Start < 0 || int(c.Start) >= c.Vocab {
		c.Start = 0
	}
	if err := c.Check(); err != nil {
		return Config{}, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	return c, nil
}

// Check reports a configuration that cannot be run or is absurdly large.
func (c Config) Check() error {
	for _, f := range []struct {
		name               string
		value, least, most int
	}{
		{"vocab_size", c.Vocab, 256, 1 << 20},
		{"n_positions", c.Context, 2, 1 << 16},
		{"n_embd", c.Width, 1, 1 << 14},
		{"n_layer", c.Layers, 1, 256},
		{"n_head", c.Heads, 1, 256},
		{"n_inner", c.Inner, 1, 1 << 16},
	} {
		if f.value < f.least || f.value > f.most {
			return fmt.Errorf("%s is %d, outside %d to %d", f.name, f.value, f.least, f.most)
		}
	}
	if c.Width%c.Heads != 0 {
		return fmt.Errorf("n_embd (%d) is not a multiple of n_head (%d)", c.Width, c.Heads)
	}
	if !(c.Epsilon > 0) {
		return fmt.Errorf("layer_norm_epsilon is %g, not positive", c.Epsilon)
	}
	if activations[c.Activation] == nil {
		return fmt.Errorf("activation_function %q is not supported", c.Activation)
	}
	return nil
}

// ActivationCode returns the activation's number in docs/format.md.
func (c Config) ActivationCode() int { return activations[c.Activation].code }

// AttentionScale returns what a layer's attention scores are multiplied by.
func (c Config) AttentionScale(layer int) float32 {
	scale := 1.0
	if c.ScaleByWidth {
		scale /= math.Sqrt(float64(c.Width / c.Heads))
	}
	if c.ScaleByLayer {
		scale /= float64(layer + 1)
	}
	return float32(scale)
}
