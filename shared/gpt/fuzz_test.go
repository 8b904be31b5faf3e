package gpt_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"maps"
	"strings"
	"testing"

	"lmcipher/shared/gpt"
)

// smallFolder returns a model's files, as few bytes as can be, so that most changes are to their structure.
func smallFolder(f *testing.F) map[string][]byte {
	c := gpt.GPT2()
	c.Vocab, c.Context, c.Width, c.Layers, c.Heads, c.Inner, c.Start = 260, 4, 2, 1, 1, 2, 0
	files := saved(f, &gpt.Model{Weights: gpt.RandomWeights(c, 1), Tokenizer: gpt.NumberTokenizer(256)})
	replace(gpt.VocabFile, "{", `{"ab":256,"abab":257,"Ġa":258,"<end of text>":259,`)(files)
	files[gpt.MergesFile] = []byte("#version: 0.2\na b\nab ab\nĠ a\n")
	if _, err := gpt.Load(inMemory(files)); err != nil {
		f.Fatal(err)
	}
	return files
}

// refusedOrSound loads files with changes, of which nil removes a file. A model
// that loads must run, and must give back any text.
func refusedOrSound(t *testing.T, files, changes map[string][]byte, text []byte) {
	files = maps.Clone(files)
	maps.Copy(files, changes)
	maps.DeleteFunc(files, func(_ string, data []byte) bool { return data == nil })
	model, err := gpt.Load(inMemory(files))
	if err != nil {
		return
	}
	tokens := model.Tokenizer.Encode(text)
	if got := model.Tokenizer.Decode(tokens); !bytes.Equal(got, text) || len(tokens) > len(text) {
		t.Fatalf("%q came back as %q, from %d tokens", text, got, len(tokens))
	}
	tokens = append([]int32{model.Start}, tokens[:min(len(tokens), model.Context-1)]...)
	if out := new(gpt.Pass).Forward(model.Weights, [][]int32{tokens}); out.Hidden.Rows != len(tokens) {
		t.Fatalf("%d tokens gave %d rows", len(tokens), out.Hidden.Rows)
	}
}

const sample = "abab a's \xff"

func FuzzConfig(f *testing.F) {
	files := smallFolder(f)
	f.Add(files[gpt.ConfigFile])
	f.Add([]byte(`{"model_type": "gpt2", "n_inner": null, "bos_token_id": null, "n_embd": 16384, "n_layer": 256}`))
	f.Fuzz(func(t *testing.T, config []byte) {
		refusedOrSound(t, files, map[string][]byte{gpt.ConfigFile: config}, []byte(sample))
	})
}

func FuzzLlamaConfig(f *testing.F) {
	files := saved(f, load(f, "testdata/qwen3"))
	f.Add(files[gpt.ConfigFile])
	f.Add([]byte(`{"model_type": "llama", "head_dim": null, "num_key_value_heads": null, "rope_scaling": {"type": "llama3", "factor": 8}}`))
	f.Fuzz(func(t *testing.T, config []byte) {
		refusedOrSound(t, files, map[string][]byte{gpt.ConfigFile: config}, []byte(sample))
	})
}

func FuzzSplitPattern(f *testing.F) {
	files := smallFolder(f)
	f.Add(`(?i:'s)|[^\r\n\p{L}]?\p{L}+|\d{1,3}|\s+(?!\S)|\s+`, []byte(sample))
	f.Fuzz(func(t *testing.T, pattern string, text []byte) {
		quoted, _ := json.Marshal(pattern)
		split := `{"type": "Split", "behavior": "Isolated", "pattern": {"Regex": ` + string(quoted) + `}}`
		file := `{"pre_tokenizer": {"type": "Sequence", "pretokenizers": [` + split + `, {"type": "ByteLevel"}]}}`
		refusedOrSound(t, files, map[string][]byte{gpt.TokenizerFile: []byte(file)}, text)
	})
}

// FuzzTokenizer keeps the 256 single bytes, and varies the rest.
func FuzzTokenizer(f *testing.F) {
	files := smallFolder(f)
	_, singles, _ := bytes.Cut(files[gpt.VocabFile], []byte("259,"))
	const tokens = `"ab":256,"abab":257,"Ġa":258,"":259,`
	f.Add(tokens, "#version: 0.2\na b\nab ab\nĠ a\n", []byte(sample))
	f.Add(tokens, `[["a", "b"], "ab ab"]`, []byte(sample))
	f.Add(tokens, "a b\na b\nab \n a\n", []byte(sample))
	f.Fuzz(func(t *testing.T, tokens, merges string, text []byte) {
		vocab := []byte("{" + tokens + string(singles))
		if strings.HasPrefix(merges, "[") {
			whole := `{"model": {"vocab": ` + string(vocab) + `, "merges": ` + merges + "}}"
			refusedOrSound(t, files, map[string][]byte{gpt.VocabFile: nil, gpt.TokenizerFile: []byte(whole)}, text)
		} else {
			refusedOrSound(t, files, map[string][]byte{gpt.VocabFile: vocab, gpt.MergesFile: []byte(merges)}, text)
		}
	})
}

// FuzzWeights varies a shard's header, the size of its data, and the index that names it.
func FuzzWeights(f *testing.F) {
	files := smallFolder(f)
	weights := files[gpt.WeightsFile]
	end := 8 + binary.LittleEndian.Uint64(weights)
	header, data := weights[8:end], weights[end:]
	index := []byte(`{"weight_map": {"wte.weight": "shard"}}`)
	f.Add(header, uint16(len(data)), index)
	// Offsets as large as they can be.
	f.Add([]byte(`{"a":{"dtype":"U8","shape":[18446744073709551615],"data_offsets":[0,18446744073709551615]}}`), uint16(0), index)
	f.Fuzz(func(t *testing.T, header []byte, size uint16, index []byte) {
		shard := append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...)
		shard = append(shard, bytes.Repeat(data, 2)[:int(size)%(2*len(data))]...)
		refusedOrSound(t, files, map[string][]byte{gpt.WeightsFile: nil, gpt.IndexFile: index, "shard": shard}, []byte(sample))
	})
}
