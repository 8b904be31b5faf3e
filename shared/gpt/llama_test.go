package gpt_test

import (
	"encoding/json"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/gpt"
	"lmcipher/shared/kernel"
)

// withConfig returns files in which fields, the inside of a JSON object, replace those of config.json.
func withConfig(t *testing.T, files map[string][]byte, fields string) map[string][]byte {
	var config map[string]any
	if err := errors.Join(json.Unmarshal(files[gpt.ConfigFile], &config), json.Unmarshal([]byte("{"+fields+"}"), &config)); err != nil {
		t.Fatal(err)
	}
	files = maps.Clone(files)
	files[gpt.ConfigFile], _ = json.Marshal(config)
	return files
}

func TestSavingKeepsTheModel(t *testing.T) {
	for _, name := range []string{"usual", "unusual", "llama", "qwen2", "qwen3"} {
		original := load(t, "testdata/"+name)
		again := mustLoad(t, saved(t, original))
		if again.ID() != original.ID() {
			t.Errorf("%s has another ID when saved", name)
		}
		compare(t, again, name)
	}
}

func TestAnOutputLayerSetApartIsSavedApart(t *testing.T) {
	original := load(t, "testdata/qwen2")
	tuned := gpt.RandomWeights(original.Config, 1)
	tuned.Head = original.Head
	again := mustLoad(t, saved(t, &gpt.Model{Weights: tuned, Tokenizer: original.Tokenizer}))
	if again.Tied || !slices.Equal(again.Head.Data, original.Head.Data) || !slices.Equal(again.Token.Data, tuned.Token.Data) {
		t.Error("the saved model has other weights")
	}
}

func TestTheIDCoversWhatChangesTheLogits(t *testing.T) {
	original := load(t, "testdata/qwen3")
	files := saved(t, original)
	for fields, same := range map[string]bool{
		`"attention_dropout": 0.5`:                                  true,
		`"rope_theta": 5, "rope_parameters": {"rope_theta": 10000}`: true,
		`"use_sliding_window": true, "max_window_layers": 0`:        true,
		`"rope_theta": 10001`:                                       false,
		`"rope_scaling": {"type": "linear", "factor": 2}`:           false,
		`"rope_scaling": {"rope_type": "llama3", "factor": 2, "low_freq_factor": 1, "high_freq_factor": 4}`: false,
		`"rms_norm_eps": 1e-5`:   false,
		`"hidden_act": "relu"`:   false,
		`"bos_token_id": 2`:      false,
		`"num_hidden_layers": 1`: false,
		`"model_type": "llama"`:  false,
	} {
		if got := mustLoad(t, withConfig(t, files, fields)).ID() == original.ID(); got != same {
			t.Errorf("%s: same ID = %v, want %v", fields, got, same)
		}
	}
}

func TestWhatCannotBeRunIsRefusedBeforeTheWeights(t *testing.T) {
	files := saved(t, load(t, "testdata/qwen2"))
	for fields, want := range map[string]string{
		`"model_type": "gemma3"`:                                                   `architecture is "gemma3"`,
		`"rope_scaling": {"type": "yarn", "factor": 4}`:                            `scaling "yarn" is not supported`,
		`"partial_rotary_factor": 0.5`:                                             "partial_rotary_factor",
		`"quantization_config": {"quant_method": "fp8"}`:                           "quantization_config",
		`"is_causal": false`:                                                       "is_causal",
		`"hidden_act": "relu2"`:                                                    `hidden_act "relu2"`,
		`"use_sliding_window": true, "sliding_window": 16, "max_window_layers": 1`: "sliding_window",
	} {
		folder := inMemory(withConfig(t, files, fields))
		_, err := gpt.Load(func(name string) ([]byte, error) {
			if name != gpt.ConfigFile {
				t.Errorf("%s: %s was asked for", fields, name)
			}
			return folder(name)
		})
		if !errors.Is(err, errors.ErrUnsupported) || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "smollm2") {
			t.Errorf("%s: got %v, want an error with %q", fields, err, want)
		}
	}
	for fields, want := range map[string]string{
		`"num_key_value_heads": 4`:                        "not a multiple of num_key_value_heads",
		`"head_dim": 5`:                                   "need an even number",
		`"rope_theta": -1`:                                "rope_theta",
		`"rope_scaling": {"type": "linear"}`:              "no factor",
		`"rope_scaling": {"type": "llama3", "factor": 2}`: "low_freq_factor",
	} {
		if _, err := gpt.Load(inMemory(withConfig(t, files, fields))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error with %q", fields, err, want)
		}
	}
}

func mustBeClose(t *testing.T, what string, got, want []float32) {
	t.Helper()
	var difference, size float64
	for i, x := range want {
		difference, size = difference+math.Pow(float64(got[i]-x), 2), size+math.Pow(float64(x), 2)
	}
	if !(math.Sqrt(difference) <= 2e-5*math.Sqrt(size)) {
		t.Fatalf("%s differs by %g of its norm", what, math.Sqrt(difference/size))
	}
}

// The text is long enough for several blocks of queries, and several pages of a cache.
func TestSixteenBitWeightsGiveWhatTheirValuesDo(t *testing.T) {
	text := make([]int32, 141)
	for i := range text {
		text[i] = int32(i * i % 600)
	}
	for name, lowBits := range map[string]uint32{"relu": 1<<13 - 1, "qwen3": 1<<16 - 1} { // float16, and bfloat16
		c := load(t, "testdata/"+name).Config
		c.Vocab, c.Context, c.Width, c.Inner, c.Layers = 600, 150, 120, 560, 1
		wide := &gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(c.Vocab)}
		for i, x := range wide.Data {
			if name == "relu" {
				x += float32(math.Copysign(1e-3, float64(x))) // smaller float16 values have fewer digits
			}
			wide.Data[i] = math.Float32frombits(math.Float32bits(4*x) &^ lowBits)
		}
		narrow := mustLoad(t, saved(t, wide))
		if narrow.Token.Data != nil || narrow.ID() != wide.ID() || mustLoad(t, saved(t, narrow)).ID() != wide.ID() {
			t.Fatalf("%s: the embedding was widened, or the ID changed", name)
		}

		pass, got, want := gpt.Pass{Threads: 2, Train: true}, gpt.NewWeights(c), gpt.NewWeights(c)
		pass.Loss(narrow.Weights, got, [][]int32{text})
		pass.Loss(wide.Weights, want, [][]int32{text})
		mustBeClose(t, name+"'s gradient", got.Data, want.Data)

		var logits, stepped kernel.Mat
		wide.Logits(2, &logits, new(gpt.Pass).Forward(wide.Weights, [][]int32{text}).Hidden)
		var cache gpt.Cache
		for i := range text {
			narrow.Logits(1, &stepped, pass.Step(narrow.Weights, []*gpt.Cache{&cache}, text[i:i+1]).Hidden)
			mustBeClose(t, name+"'s decoding", stepped.Data, logits.Row(i))
		}
	}
}
