package gpt

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"lmcipher/shared/gpt/internal/unsupported"
)

// maxRotaryContext caps the context of a model with rotary positions, which may
// claim 100,000 tokens or more. Training keeps activations for every token of a
// sequence, and the paper's variants fill the context, so it is held to GPT-2's.
const maxRotaryContext = 1024

// qwenPattern is the pre-tokenizer that transformers has built in for Qwen.
const qwenPattern = `(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+`

func describeLlama(b *builder) {
	c := b.Config
	heads, keyValueHeads, headWidth := c.HeadShape()
	queryWidth, keyWidth := heads*headWidth, keyValueHeads*headWidth
	residual, normed, attended := b.slot(c.Width), b.slot(c.Width), b.slot(queryWidth)
	q, k, v := b.slot(queryWidth), b.slot(keyWidth), b.slot(keyWidth)
	gate, up, active := b.slot(c.Inner), b.slot(c.Inner), b.slot(c.Inner)
	rawQ, rawK := q, k
	if c.QKNorm {
		rawQ, rawK = b.slot(queryWidth), b.slot(keyWidth)
	}

	b.add(Layer{Kind: TokenEmbedding, Out: residual, Weight: b.matrix("embed_tokens", c.Vocab, c.Width)})
	for i := range c.Layers {
		block := fmt.Sprintf("layers.%d.", i)
		b.norm(block+"input_layernorm", normed, residual, c.Width)
		b.linear(block+"self_attn.q_proj", rawQ, normed, c.QKVBias)
		b.linear(block+"self_attn.k_proj", rawK, normed, c.QKVBias)
		b.linear(block+"self_attn.v_proj", v, normed, c.QKVBias)
		if c.QKNorm {
			b.norm(block+"self_attn.q_norm", q, rawQ, headWidth)
			b.norm(block+"self_attn.k_norm", k, rawK, headWidth)
		}
		b.add(Layer{Kind: Rotary, Out: q})
		b.add(Layer{Kind: Rotary, Out: k})
		b.add(Layer{Kind: Attention, Out: attended, In: []int{q, k, v}, Scale: c.attentionScale(i)})
		b.linear(block+"self_attn.o_proj", residual, attended, c.OutputBias).Adds = true

		b.norm(block+"post_attention_layernorm", normed, residual, c.Width)
		b.linear(block+"mlp.gate_proj", gate, normed, c.FeedForwardBias)
		b.linear(block+"mlp.up_proj", up, normed, c.FeedForwardBias)
		b.add(Layer{Kind: Activation, Out: active, In: []int{gate, up}})
		b.linear(block+"mlp.down_proj", residual, active, c.FeedForwardBias).Adds = true
	}
	b.norm("norm", normed, residual, c.Width)
}

// llamaFile is the config.json of Llama and its relatives. A pointer is nil where
// the file has null, which does not mean the same as the default.
type llamaFile struct {
	Type          string  `json:"model_type"`
	Vocab         int     `json:"vocab_size"`
	Context       int     `json:"max_position_embeddings"`
	Width         int     `json:"hidden_size"`
	Layers        int     `json:"num_hidden_layers"`
	Heads         int     `json:"num_attention_heads"`
	KeyValueHeads *int    `json:"num_key_value_heads"`
	HeadWidth     int     `json:"head_dim"`
	Inner         int     `json:"intermediate_size"`
	Activation    string  `json:"hidden_act"`
	Epsilon       float32 `json:"rms_norm_eps"`
	Tied          bool    `json:"tie_word_embeddings"`
	Start         *int32  `json:"bos_token_id"`
	AttentionBias bool    `json:"attention_bias"`
	MLPBias       bool    `json:"mlp_bias"`
	rotaryFile
}

// The defaults are those of transformers' configuration classes.

func parseLlama(data []byte) (Config, error) {
	f := llamaFile{Vocab: 32000, Context: 2048, Inner: 11008, Start: new(int32(1))}
	c, err := f.parse(data)
	c.QKVBias, c.OutputBias, c.FeedForwardBias = f.AttentionBias, f.AttentionBias, f.MLPBias
	return c, err
}

func parseQwen2(data []byte) (Config, error) {
	f := llamaFile{Vocab: 151936, Context: 32768, Inner: 22016, KeyValueHeads: new(32)}
	c, err := f.parse(data)
	c.QKVBias = true
	return c, cmp.Or(err, refuseSlidingWindow(data, c))
}

func parseQwen3(data []byte) (Config, error) {
	f := llamaFile{Vocab: 151936, Context: 32768, Inner: 22016, KeyValueHeads: new(32), HeadWidth: 128}
	c, err := f.parse(data)
	c.QKVBias, c.OutputBias, c.QKNorm = f.AttentionBias, f.AttentionBias, true
	return c, cmp.Or(err, refuseSlidingWindow(data, c))
}

// parse reads data over the defaults in f, and returns what the relatives have in common.
func (f *llamaFile) parse(data []byte) (Config, error) {
	f.Width, f.Layers, f.Heads, f.Activation, f.Epsilon = 4096, 32, 32, "silu", 1e-6
	if err := json.Unmarshal(data, f); err != nil {
		return Config{}, err
	}
	frequencies, err := f.rotary(f.Context)
	return Config{
		Type: f.Type, Vocab: f.Vocab, Context: min(f.Context, maxRotaryContext), Width: f.Width, Layers: f.Layers,
		Heads: f.Heads, KeyValueHeads: *cmp.Or(f.KeyValueHeads, &f.Heads), HeadWidth: f.HeadWidth, Inner: f.Inner,
		Activation: f.Activation, Epsilon: f.Epsilon, ScaleByWidth: true, Tied: f.Tied, Rotary: frequencies,
		Start: validStart(*cmp.Or(f.Start, new(int32)), f.Vocab),
	}, err
}

// refuseSlidingWindow reports a model in which some block attends only to recent
// tokens. A window that holds the whole context changes nothing.
func refuseSlidingWindow(data []byte, c Config) error {
	f := struct {
		Use        bool     `json:"use_sliding_window"`
		Window     *int     `json:"sliding_window"`
		FullBlocks int      `json:"max_window_layers"`
		Types      []string `json:"layer_types"`
	}{Window: new(4096), FullBlocks: 28}
	if err := json.Unmarshal(data, &f); err != nil {
		return err
	}
	slides := f.Types == nil && f.FullBlocks < c.Layers || slices.Contains(f.Types, "sliding_attention")
	if slides && f.Use && f.Window != nil && *f.Window < c.Context {
		return unsupported.Errorf("a sliding_window of %d tokens is not supported", *f.Window)
	}
	return nil
}

func llamaFields(c Config) any {
	_, keyValueHeads, headWidth := c.HeadShape()
	return llamaFile{
		Type: c.Type, Vocab: c.Vocab, Context: c.Context, Width: c.Width, Layers: c.Layers,
		Heads: c.Heads, KeyValueHeads: &keyValueHeads, HeadWidth: headWidth, Inner: c.Inner,
		Activation: c.Activation, Epsilon: c.Epsilon, Tied: c.Tied, Start: &c.Start,
		AttentionBias: c.OutputBias, MLPBias: c.FeedForwardBias, rotaryFile: c.Rotary.file(),
	}
}
