package gpt

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"lmcipher/shared/text"
)

// The files of a Hugging Face folder that a model is read from. The weights are
// in WeightsFile or in the shards that IndexFile lists, and the tokenizer is in
// TokenizerFile or in VocabFile and MergesFile.
const (
	ConfigFile    = "config.json"
	WeightsFile   = "model.safetensors"
	IndexFile     = "model.safetensors.index.json"
	TokenizerFile = "tokenizer.json"
	VocabFile     = "vocab.json"
	MergesFile    = "merges.txt"
)

// A Folder returns the contents of a model's file, or an error that is
// fs.ErrNotExist if it has none of that name. Load keeps none of the bytes.
type Folder func(name string) ([]byte, error)

// text returns one of the text files as UTF-8, however an editor saved it.
func (f Folder) text(name string) ([]byte, error) {
	data, err := f(name)
	if err != nil {
		return nil, err
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return []byte(decoded), nil
}

// Load reads a model as transformers would. It asks for the configuration first
// and the weights last, so that a folder that downloads on demand is refused early.
func Load(folder Folder) (*Model, error) {
	data, err := folder.text(ConfigFile)
	if err != nil {
		return nil, err
	}
	config, err := parseConfig(data)
	if err != nil {
		return nil, err
	}
	tokenizer, err := readTokenizer(folder, config.Vocab)
	if err != nil {
		return nil, err
	}
	tensors, err := readStored(folder)
	if err != nil {
		return nil, err
	}
	if config.Tied {
		config.Tied = tensors.tie()
	}
	weights, err := tensors.weights(config)
	if err != nil {
		return nil, err
	}
	return &Model{Weights: weights, Tokenizer: tokenizer}, nil
}

// Readings yields each model that a ciphertext may have been made with from this
// folder, for a decrypter to choose among by ID. The result of Load comes first,
// with its error. Most folders have no other.
//
// The others are those of lmcipher's first release. It read the vocabulary from
// whichever files were cached, and knew neither config.json's generic names nor
// that an output layer stored apart from the embedding is not tied to it.
func Readings(folder Folder) iter.Seq2[*Model, error] {
	return func(yield func(*Model, error) bool) {
		current, err := Load(folder)
		if !yield(current, err) {
			return
		}
		data, err := folder.text(ConfigFile)
		if err != nil {
			return
		}
		config, err := parseConfigWith(data, func(*Config) any { return new(struct{}) })
		if err != nil {
			return
		}
		var weights *Weights
		var seen [][]byte // the tokenizers that were yielded with those weights
		if current != nil && current.Config == config {
			weights, seen = current.Weights, [][]byte{current.Tokenizer.appendDefinition(nil)}
		}
		for _, tokenizer := range vocabularies(folder, config.Vocab) {
			definition := tokenizer.appendDefinition(nil)
			if slices.ContainsFunc(seen, func(d []byte) bool { return bytes.Equal(d, definition) }) {
				continue
			}
			seen = append(seen, definition)
			if weights == nil {
				tensors, err := readStored(folder)
				if err != nil {
					return
				}
				if weights, err = tensors.weights(config); err != nil {
					return
				}
			}
			if !yield(&Model{Weights: weights, Tokenizer: tokenizer}, nil) {
				return
			}
		}
	}
}
