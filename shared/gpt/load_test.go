package gpt_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"lmcipher/shared/gpt"
)

func inMemory(files map[string][]byte) gpt.Folder {
	return func(name string) ([]byte, error) {
		if data, ok := files[name]; ok {
			return data, nil
		}
		return nil, fs.ErrNotExist
	}
}

func saved(t testing.TB, model *gpt.Model) map[string][]byte {
	t.Helper()
	files, err := model.Files()
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func replace(name, old, with string) func(map[string][]byte) {
	return func(files map[string][]byte) {
		if !bytes.Contains(files[name], []byte(old)) {
			panic("no " + old + " in " + name)
		}
		files[name] = bytes.Replace(files[name], []byte(old), []byte(with), 1)
	}
}

func TestIDFollowsValuesAndNotFiles(t *testing.T) {
	original := load(t, "testdata/relu") // float16, so saving loses nothing
	for name, c := range map[string]struct {
		edit func(map[string][]byte)
		same bool
	}{
		"saved again": {func(map[string][]byte) {}, true},
		"CRLF merges": {func(f map[string][]byte) {
			f["merges.txt"] = bytes.ReplaceAll(f["merges.txt"], []byte("\n"), []byte("\r\n"))
		}, true},
		"byte-order marks": {func(f map[string][]byte) {
			for _, name := range []string{"config.json", "vocab.json", "merges.txt"} {
				f[name] = append([]byte("\ufeff"), f[name]...)
			}
		}, true},
		"unused setting": {replace("config.json", "{", `{"resid_pdrop": 0.5,`), true},
		"epsilon":        {replace("config.json", "0.01", "0.02"), false},
		"heads":          {replace("config.json", `"n_head": 3`, `"n_head": 2`), false},
		"activation":     {replace("config.json", "relu", "gelu"), false},
		"scaling":        {replace("config.json", `"scale_attn_weights": false`, `"scale_attn_weights": true`), false},
		"start token":    {replace("config.json", `"bos_token_id": 0`, `"bos_token_id": 1`), false},
		"no merges":      {func(f map[string][]byte) { f["merges.txt"] = nil }, false},
		"one weight":     {func(f map[string][]byte) { w := f["model.safetensors"]; w[len(w)-2] ^= 1 }, false},
	} {
		files := saved(t, original)
		c.edit(files)
		model, err := gpt.Load(inMemory(files))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if same := model.ID() == original.ID(); same != c.same {
			t.Errorf("%s: same ID = %v, want %v", name, same, c.same)
		}
	}
}

func TestLoadNamesWhatIsWrong(t *testing.T) {
	original := load(t, "testdata/relu")
	for want, edit := range map[string]func(map[string][]byte){
		`architecture is "mamba"`:        replace("config.json", `"gpt2"`, `"mamba"`),
		"no model_type":                  replace("config.json", "model_type", "kind"),
		"config.json: invalid character": replace("config.json", "{", "<"),
		"n_layer is 100000":              replace("config.json", `"n_layer": 2`, `"n_layer": 100000`),
		"not a multiple of n_head":       replace("config.json", `"n_head": 3`, `"n_head": 5`),
		`"mish" is not supported`:        replace("config.json", "relu", "mish"),
		"no tensor h.2.ln_1.weight":      replace("config.json", `"n_layer": 2`, `"n_layer": 3`),
		"tensor wte.weight has shape":    replace("config.json", `"n_embd": 18`, `"n_embd": 16383`),
		"no token for byte 0x51":         replace("vocab.json", `"Q":`, `"Qq":`),
		"gives id 5 to two tokens":       replace("vocab.json", "{", `{"twice":5,`),
		"that the vocabulary lacks":      replace("merges.txt", "\n", "\nQ Z\n"),
		"tokenizer.json, or vocab.json":  func(f map[string][]byte) { delete(f, "merges.txt"); delete(f, "tokenizer.json") },
		"other formats are not read":     func(f map[string][]byte) { delete(f, "model.safetensors") },
		"model.safetensors is damaged":   func(f map[string][]byte) { f["model.safetensors"] = f["model.safetensors"][:9000] },
		"which is not a file beside it": func(f map[string][]byte) {
			delete(f, "model.safetensors")
			f["model.safetensors.index.json"] = []byte(`{"weight_map": {"a": "../other"}}`)
		},
	} {
		files := saved(t, original)
		edit(files)
		if _, err := gpt.Load(inMemory(files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}

	original.Tensors[1].Data[7] = float32(math.NaN())
	if _, err := gpt.Load(inMemory(saved(t, original))); err == nil || !strings.Contains(err.Error(), "wpe.weight holds values that are not finite") {
		t.Errorf("a NaN weight gave %v", err)
	}
}

func checkExactOnAnyBytes(t *testing.T, model *gpt.Model) {
	tokenizer := model.Tokenizer
	piece := rapid.OneOf(
		rapid.SliceOfN(rapid.Byte(), 0, 4),
		rapid.Map(rapid.String(), func(s string) []byte { return []byte(s) }),
		rapid.SampledFrom(bytes.Split([]byte(" |  |\n|'|'s|the|\x7f|\xe8\xaa|<|endoftext|>"), []byte("|"))),
	)
	for seed := range 500 {
		text := slices.Concat(rapid.SliceOf(piece).Example(seed)...)
		tokens := tokenizer.Encode(text)
		if got := tokenizer.Decode(tokens); !bytes.Equal(got, text) || len(tokens) > len(text) {
			t.Fatalf("%q came back as %q, through %d tokens", text, got, len(tokens))
		}
	}
}

func TestTokenizersAreExactOnAnyBytes(t *testing.T) {
	for _, name := range []string{"usual", "llama", "qwen3"} {
		checkExactOnAnyBytes(t, load(t, "testdata/"+name))
	}
	checkExactOnAnyBytes(t, &gpt.Model{Tokenizer: gpt.NumberTokenizer(256)})
}

// The output of "lmcipher bench --json" has a Config, which scripts give to transformers.
func TestAConfigIsWrittenUnderTransformersNames(t *testing.T) {
	data, err := json.Marshal(gpt.GPT2())
	if err != nil || !bytes.Contains(data, []byte(`"vocab_size":50257,"n_positions":1024,"n_embd":768,`)) {
		t.Errorf("got %s, %v", data, err)
	}
}
