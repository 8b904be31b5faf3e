package gpt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"lmcipher/shared/gpt/internal/unsupported"
)

// Config is the part of a Hugging Face config.json that decides a model's output.
type Config struct {
	// Type is the model_type: "gpt2", "llama", "qwen2" or "qwen3".
	Type string
	// Context is the most tokens that a sequence may have.
	Vocab, Context, Width, Layers int
	// Heads attention heads share KeyValueHeads sets of keys and values, each of
	// HeadWidth channels. Zeros stand for Heads, and for Width/Heads.
	Heads, KeyValueHeads, HeadWidth int
	// Inner is the width of each block's feed-forward layer.
	Inner int
	// Activation is transformers' name of that layer's non-linearity.
	Activation string
	// Epsilon is added to the mean square in each normalisation.
	Epsilon float32
	// Attention scores are divided by the root of a head's width if ScaleByWidth,
	// and by the block's number, from 1, if ScaleByLayer.
	ScaleByWidth, ScaleByLayer bool
	// Tied says that the token embedding is also the output layer.
	Tied bool
	// Start is the token that a text with no prompt is continued from.
	Start int32

	// The rest applies to Llama and its relatives.

	// These say which linear layers have a bias: the queries, keys and values; the
	// attention's output; and the feed-forward layers.
	QKVBias, OutputBias, FeedForwardBias bool
	// QKNorm normalises each head's queries and keys.
	QKNorm bool
	// Rotary sets the frequencies of the rotary position embedding.
	Rotary rotary
}

// An architecture is all that is particular to one model_type.
type architecture struct {
	// parse reads a config.json, and fields returns what to write to one.
	parse  func(data []byte) (Config, error)
	fields func(Config) any
	// describe lists the layers.
	describe func(*builder)
	// prefix starts the name of each tensor in a checkpoint, but for the output layer.
	prefix string
	// pattern splits text into words, for a folder that has no tokenizer.json.
	pattern string
}

var architectures = map[string]architecture{
	"gpt2":  {parseGPT2, gpt2Fields, describeGPT2, "transformer.", ""},
	"llama": {parseLlama, llamaFields, describeLlama, "model.", ""},
	"qwen2": {parseQwen2, llamaFields, describeLlama, "model.", qwenPattern},
	"qwen3": {parseQwen3, llamaFields, describeLlama, "model.", qwenPattern},
}

// parseConfig reads a config.json as transformers does.
func parseConfig(data []byte) (Config, error) {
	var common struct {
		Type         string `json:"model_type"`
		Quantisation any    `json:"quantization_config"`
		Causal       *bool  `json:"is_causal"`
	}
	if err := json.Unmarshal(data, &common); err != nil {
		return Config{}, err
	}
	a, known := architectures[common.Type]
	supported := strings.Join(slices.Sorted(maps.Keys(architectures)), ", ")
	switch {
	case common.Type == "":
		return Config{}, unsupported.Errorf("it has no model_type; the supported ones are %s", supported)
	case !known:
		return Config{}, unsupported.Errorf("the architecture is %q; the supported ones are %s", common.Type, supported)
	case common.Quantisation != nil:
		return Config{}, unsupported.Errorf("quantization_config is not supported; weights must be float32, float16 or bfloat16")
	case common.Causal != nil && !*common.Causal:
		return Config{}, unsupported.Errorf("is_causal is false, which is not supported")
	}
	c, err := a.parse(data)
	if err != nil {
		return Config{}, err
	}
	return c, c.Check()
}

// MarshalJSON writes the fields under their names in config.json.
func (c Config) MarshalJSON() ([]byte, error) {
	if err := c.Check(); err != nil {
		return nil, err
	}
	return json.Marshal(architectures[c.Type].fields(c))
}

// Check reports a configuration that cannot be run or is absurdly large.
func (c Config) Check() error {
	if _, known := architectures[c.Type]; !known {
		return unsupported.Errorf("the architecture %q is not supported", c.Type)
	}
	// GPT-2 has names of its own for most fields.
	name := func(gpt2, generic string) string {
		if c.Type == "gpt2" {
			return gpt2
		}
		return generic
	}
	width, heads := name("n_embd", "hidden_size"), name("n_head", "num_attention_heads")
	for _, f := range []struct {
		name               string
		value, least, most int
	}{
		{"vocab_size", c.Vocab, 256, 1 << 20},
		{name("n_positions", "max_position_embeddings"), c.Context, 2, 1 << 16},
		{width, c.Width, 1, 1 << 14},
		{name("n_layer", "num_hidden_layers"), c.Layers, 1, 256},
		{heads, c.Heads, 1, 256},
		{"num_key_value_heads", c.KeyValueHeads, 0, c.Heads},
		{"head_dim", c.HeadWidth, 0, 1 << 10},
		{name("n_inner", "intermediate_size"), c.Inner, 1, 1 << 16},
	} {
		if f.value < f.least || f.value > f.most {
			return fmt.Errorf("%s is %d, outside %d to %d", f.name, f.value, f.least, f.most)
		}
	}
	_, keyValueHeads, headWidth := c.HeadShape()
	switch {
	case c.HeadWidth == 0 && c.Width%c.Heads != 0:
		return fmt.Errorf("%s (%d) is not a multiple of %s (%d)", width, c.Width, heads, c.Heads)
	case c.Heads%keyValueHeads != 0:
		return fmt.Errorf("%s (%d) is not a multiple of num_key_value_heads (%d)", heads, c.Heads, keyValueHeads)
	case !(c.Epsilon > 0):
		return fmt.Errorf("%s is %g, not positive", name("layer_norm_epsilon", "rms_norm_eps"), c.Epsilon)
	case activations[c.Activation] == nil:
		return unsupported.Errorf("%s %q is not supported", name("activation_function", "hidden_act"), c.Activation)
	case c.Type == "gpt2":
		return nil
	}
	return c.Rotary.check(headWidth)
}

// HeadShape returns the number of attention heads, the number of sets of keys and
// values that they share, and the channels of each.
func (c Config) HeadShape() (heads, keyValueHeads, width int) {
	return c.Heads, cmp.Or(c.KeyValueHeads, c.Heads), cmp.Or(c.HeadWidth, c.Width/c.Heads)
}

// ActivationCode returns the activation's number in docs/format.md.
func (c Config) ActivationCode() int { return activations[c.Activation].code }

// attentionScale returns what a block's attention scores are multiplied by.
func (c Config) attentionScale(block int) float32 {
	scale := 1.0
	if _, _, width := c.HeadShape(); c.ScaleByWidth {
		scale /= math.Sqrt(float64(width))
	}
	if c.ScaleByLayer {
		scale /= float64(block + 1)
	}
	return float32(scale)
}

// validStart returns token, or 0 if the vocabulary lacks it: a model with its own
// small vocabulary often keeps its architecture's default start token.
func validStart(token int32, vocab int) int32 {
	if token < 0 || int(token) >= vocab {
		return 0
	}
	return token
}
