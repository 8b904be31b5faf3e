package tokenizer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"lmcipher/shared/gpt/internal/unsupported"
)

// A tokenizer is in File, or in VocabFile and MergesFile, or in all three.
const (
	File       = "tokenizer.json"
	VocabFile  = "vocab.json"
	MergesFile = "merges.txt"
	// configFile tells transformers which class to load. It is written but not read.
	configFile = "tokenizer_config.json"
)

// A Folder returns a file's contents in UTF-8, or an error that is fs.ErrNotExist.
type Folder = func(name string) ([]byte, error)

// fileOptions is all of File that decides an encoding, but for the vocabulary. The
// normalizer is not applied, since it changes the text.
type fileOptions struct {
	Pretokenizer json.RawMessage `json:"pre_tokenizer"`
	Model        struct {
		Type         string
		IgnoreMerges bool   `json:"ignore_merges"`
		ByteFallback bool   `json:"byte_fallback"`
		Prefix       string `json:"continuing_subword_prefix"`
		Suffix       string `json:"end_of_word_suffix"`
	}
}

func (o fileOptions) splitters() ([]splitter, error) {
	switch m := o.Model; {
	case m.Type != "" && m.Type != "BPE":
		return nil, unsupported.Errorf("the model is %q, not a byte-pair tokenizer", m.Type)
	case m.ByteFallback:
		return nil, unsupported.Errorf("byte_fallback, as in SentencePiece vocabularies, is not supported; only byte-level ones are")
	case m.Prefix != "" || m.Suffix != "":
		return nil, unsupported.Errorf("continuing_subword_prefix and end_of_word_suffix are not supported")
	}
	return parsePretokenizer(o.Pretokenizer)
}

// Read returns the tokenizer of a model with size outputs. It takes the vocabulary
// from VocabFile and MergesFile if the folder has both, and the pre-tokenizer from
// File. If there is no File, text is split by pattern, or by GPT-2's rule if that is "".
func Read(folder Folder, size int, pattern string) (*Tokenizer, error) {
	v, vocabErr := readVocabAndMerges(folder)
	if vocabErr != nil && !errors.Is(vocabErr, fs.ErrNotExist) {
		return nil, vocabErr
	}
	var options fileOptions
	switch data, err := folder(File); {
	case errors.Is(err, fs.ErrNotExist) && vocabErr != nil:
		return nil, fmt.Errorf("%s, or %s with %s: %w", File, VocabFile, MergesFile, fs.ErrNotExist)
	case errors.Is(err, fs.ErrNotExist) && pattern != "":
		quoted, _ := json.Marshal(pattern) // a string cannot fail
		options.Pretokenizer = fmt.Appendf(nil, splitByPattern, quoted)
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return nil, err
	default:
		if err := json.Unmarshal(data, &options); err != nil {
			return nil, fmt.Errorf("%s: %w", File, err)
		}
	}
	splitters, err := options.splitters()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", File, err)
	}
	if vocabErr != nil {
		if v, err = readVocabFromFile(folder); err != nil {
			return nil, err
		}
	}
	t, err := v.tokenizer(size)
	if err != nil {
		return nil, err
	}
	t.splitters, t.source = splitters, options
	if options.Model.IgnoreMerges {
		t.words = make(map[string]int32, size)
		for token, piece := range t.pieces {
			if len(piece) > 0 {
				t.words[string(piece)] = int32(token)
			}
		}
	}
	return t, nil
}

// Parts of a tokenizer.json. The tokenizers library requires all of these fields.
const (
	byteLevel      = `{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": true}`
	splitByPattern = `{"type": "Sequence", "pretokenizers": [
		{"type": "Split", "pattern": {"Regex": %s}, "behavior": "Isolated", "invert": false},
		{"type": "ByteLevel", "add_prefix_space": false, "trim_offsets": true, "use_regex": false}]}`
)

// Vocabularies returns a tokenizer for each sound vocabulary in the folder, whatever
// its pre-tokenizer. They serve for decrypting alone.
func Vocabularies(folder Folder, size int) (found []*Tokenizer) {
	for _, read := range []func(Folder) (vocabulary, error){readVocabAndMerges, readVocabFromFile} {
		if v, err := read(folder); err == nil {
			if t, err := v.tokenizer(size); err == nil {
				found = append(found, t)
			}
		}
	}
	return found
}

func readVocabFromFile(folder Folder) (vocabulary, error) {
	data, err := folder(File)
	if err != nil {
		return vocabulary{}, err
	}
	var file struct{ Model vocabulary }
	if err := json.Unmarshal(data, &file); err != nil {
		return vocabulary{}, fmt.Errorf("%s is not a byte-pair tokenizer: %w", File, err)
	}
	return file.Model, nil
}

func readVocabAndMerges(folder Folder) (v vocabulary, err error) {
	data, err := folder(VocabFile)
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal(data, &v.Tokens); err != nil {
		return v, fmt.Errorf("%s: %w", VocabFile, err)
	}
	if data, err = folder(MergesFile); err != nil {
		return v, err
	}
	v.Rules = make([]rule, 0, bytes.Count(data, []byte("\n"))+1)
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimRight(line, "\r\n"); line != "" && !strings.HasPrefix(line, "#version") {
			v.Rules = append(v.Rules, parseRule(line))
		}
	}
	return v, nil
}

// Files returns the files that Read, and transformers, would make this tokenizer
// from. File is among them only if the tokenizer was read with a pre-tokenizer.
func (t *Tokenizer) Files() (map[string][]byte, error) {
	tokens, rules := map[string]int{}, make([]string, len(t.rules))
	for token, piece := range t.pieces {
		if len(piece) > 0 {
			tokens[spell(piece)] = token
		}
	}
	merges := []byte("#version: 0.2\n")
	for i, r := range t.rules {
		rules[i] = spell(t.pieces[r[0]]) + " " + spell(t.pieces[r[1]])
		merges = append(append(merges, rules[i]...), '\n')
	}
	vocab, err := json.Marshal(tokens)
	files := map[string][]byte{VocabFile: vocab, MergesFile: merges}
	if err != nil || !bytes.HasPrefix(t.source.Pretokenizer, []byte("{")) {
		return files, err
	}
	files[configFile] = []byte(`{"tokenizer_class": "PreTrainedTokenizerFast", "clean_up_tokenization_spaces": false}`)
	files[File], err = json.Marshal(map[string]any{
		"version": "1.0", "added_tokens": []any{}, "pre_tokenizer": t.source.Pretokenizer, "decoder": json.RawMessage(byteLevel),
		"model": map[string]any{"type": "BPE", "ignore_merges": t.source.Model.IgnoreMerges, "vocab": tokens, "merges": rules},
	})
	return files, err
}
