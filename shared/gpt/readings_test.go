package gpt_test

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/nlpodyssey/safetensors"

	"lmcipher/shared/gpt"
)

func mustLoad(t *testing.T, files map[string][]byte) *gpt.Model {
	t.Helper()
	model, err := gpt.Load(inMemory(files))
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func readingIDs(files map[string][]byte) (ids [][32]byte) {
	folder := fstest.MapFS{}
	for name, data := range files {
		folder[name] = &fstest.MapFile{Data: data}
	}
	for model, err := range gpt.Readings(folder) {
		if err == nil {
			ids = append(ids, model.ID())
		}
	}
	return ids
}

func TestGenericNamesOverrideSizes(t *testing.T) {
	original := load(t, "testdata/relu")
	files, direct := saved(t, original), saved(t, original)
	replace("config.json", "{", `{"num_attention_heads": 2, "num_hidden_layers": 1,`)(files)
	replace("config.json", `"n_head": 3`, `"n_head": 2`)(direct)
	replace("config.json", `"n_layer": 2`, `"n_layer": 1`)(direct)
	if got := readingIDs(files); !slices.Equal(got, [][32]byte{mustLoad(t, direct).ID(), original.ID()}) {
		t.Errorf("the readings are %x", got)
	}

	files = saved(t, original)
	for old, generic := range map[string]string{"n_embd": "hidden_size", "n_positions": "max_position_embeddings", "n_head": "num_attention_heads", "n_layer": "num_hidden_layers"} {
		replace("config.json", `"`+old+`"`, `"`+generic+`"`)(files)
	}
	if got := readingIDs(files); !slices.Equal(got, [][32]byte{original.ID()}) {
		t.Errorf("with generic names alone, the readings are %x", got)
	}
}

func TestTheOutputLayerIsTiedAsInTransformers(t *testing.T) {
	const embedding, head = "transformer.wte.weight", "lm_head.weight"
	tied := mustLoad(t, saved(t, load(t, "testdata/usual")))
	edited := func(edit func(map[string]safetensors.TensorView)) map[string][]byte {
		files := saved(t, tied)
		file, err := safetensors.Deserialize(files["model.safetensors"])
		if err != nil {
			t.Fatal(err)
		}
		tensors := map[string]safetensors.TensorView{}
		for _, tensor := range file.Tensors() {
			tensors[tensor.Name] = tensor.TensorView
		}
		tensors[head] = tensors[embedding]
		edit(tensors)
		if files["model.safetensors"], err = safetensors.Serialize(tensors, nil); err != nil {
			t.Fatal(err)
		}
		return files
	}
	for name, edit := range map[string]func(map[string]safetensors.TensorView){
		"both, equal":    func(map[string]safetensors.TensorView) {},
		"the head alone": func(s map[string]safetensors.TensorView) { delete(s, embedding) },
	} {
		if got := readingIDs(edited(edit)); !slices.Equal(got, [][32]byte{tied.ID()}) {
			t.Errorf("%s: the readings are %x", name, got)
		}
	}

	files := edited(func(s map[string]safetensors.TensorView) {
		data := slices.Clone(s[head].Data())
		data[0] ^= 1
		s[head], _ = safetensors.NewTensorView(s[head].DType(), s[head].Shape(), data)
	})
	model := mustLoad(t, files)
	if model.Tied || model.Head.Data[0] == model.Token.Data[0] {
		t.Error("an output layer of its own was not used")
	}
	if got := readingIDs(files); !slices.Equal(got, [][32]byte{model.ID(), tied.ID()}) {
		t.Errorf("the readings are %x", got)
	}
}

func TestThePretokenizerIsUsedOrRefusedByName(t *testing.T) {
	original := mustLoad(t, saved(t, load(t, "testdata/usual")))
	with := func(tokenizerFile string) map[string][]byte {
		files := saved(t, original)
		files["tokenizer.json"] = []byte(tokenizerFile)
		return files
	}
	// Here "a b" can merge only if the space does not start a new word.
	files := with(`{"pre_tokenizer": {"type": "ByteLevel", "use_regex": false}}`)
	vocab := map[string]int{}
	for token := range int32(256) {
		vocab[spelling(byte(token))] = int(token)
	}
	vocab["aĠ"] = 256
	files["vocab.json"], _ = json.Marshal(vocab)
	files["merges.txt"] = []byte("a Ġ\n")
	model := mustLoad(t, files)
	if text, prompt := model.Tokenizer.Encode([]byte("a b")), model.Tokenizer.EncodePrompt([]byte("a b")); len(text) != 2 || len(prompt) != 3 {
		t.Errorf("as text it is %v, and as a prompt %v", text, prompt)
	}
	plain := maps.Clone(files)
	delete(plain, "tokenizer.json")
	if model.ID() != mustLoad(t, plain).ID() {
		t.Error("the pre-tokenizer changed the ID")
	}

	for want, file := range map[string]string{
		`"Metaspace" is not supported`: `{"pre_tokenizer": {"type": "Metaspace"}}`,
		"one ByteLevel, at its end":    `{"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "ByteLevel"}, {"type": "Digits"}]}}`,
		"byte_fallback":                `{"model": {"byte_fallback": true}}`,
		`the model is "WordPiece"`:     `{"model": {"type": "WordPiece"}}`,
	} {
		if _, err := gpt.Load(inMemory(with(file))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if got := readingIDs(with(file)); !slices.Equal(got, [][32]byte{original.ID()}) {
			t.Errorf("%s: what was encrypted with it would not open: the readings are %x", want, got)
		}
	}
}

// spelling returns a byte as vocabulary files write it.
func spelling(b byte) string {
	spare := rune(256)
	for c := range int(b) + 1 {
		if hidden := c <= ' ' || c >= 0x7f && c <= 0xa0 || c == 0xad; hidden && c == int(b) {
			return string(spare)
		} else if hidden {
			spare++
		}
	}
	return string(rune(b))
}
