package gpt

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"

	"lmcipher/shared/gpt/internal/checkpoint"
	"lmcipher/shared/gpt/internal/tokenizer"
	"lmcipher/shared/kernel"
)

// Load reads a model as transformers would. It asks for the configuration first
// and the weights last, so that a folder that downloads on demand is refused early.
// The error for a sound model that cannot be run is errors.ErrUnsupported.
func Load(folder Folder) (*Model, error) { return load(folder.open) }

// Readings yields each model that a ciphertext may have been made with from this
// folder, for a decrypter to choose among by ID. The result of Load comes first,
// with its error. Most folders have no other.
//
// The others are those of lmcipher's first release. It read the vocabulary from
// whichever files were cached, and knew neither config.json's generic names nor
// that an output layer stored apart from the embedding is not tied to it.
//
// The folder is a file system, such as os.DirFS. The weights are read piece by
// piece, so this takes little more memory than the model does.
func Readings(folder fs.FS) iter.Seq2[*Model, error] { return readings(sourceOf(folder)) }

func load(files source) (m *Model, err error) {
	defer func() {
		if errors.Is(err, errors.ErrUnsupported) {
			err = fmt.Errorf("%w (smollm2 and gpt2 are models that work)", err)
		}
	}()
	data, err := files.Text(ConfigFile)
	if err != nil {
		return nil, err
	}
	config, err := parseConfig(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", ConfigFile, err)
	}
	m = new(Model)
	if m.Tokenizer, err = tokenizer.Read(files.Text, config.Vocab, architectures[config.Type].pattern); err != nil {
		return nil, err
	}
	if m.Weights, err = readWeights(files, config, true); err != nil {
		return nil, err
	}
	return m, nil
}

func readings(files source) iter.Seq2[*Model, error] {
	return func(yield func(*Model, error) bool) {
		current, err := load(files)
		if !yield(current, err) {
			return
		}
		data, err := files.Text(ConfigFile)
		if err != nil {
			return
		}
		config, err := parseGPT2With(data, func(*Config) any { return new(struct{}) })
		if err != nil || config.Type != "gpt2" || config.Check() != nil {
			return
		}
		var weights *Weights
		var seen [][]byte // the tokenizers that were yielded with those weights
		if current != nil && current.Config == config {
			weights, seen = current.Weights, [][]byte{current.Tokenizer.AppendDefinition(nil)}
		}
		for _, t := range tokenizer.Vocabularies(files.Text, config.Vocab) {
			definition := t.AppendDefinition(nil)
			if slices.ContainsFunc(seen, func(d []byte) bool { return bytes.Equal(d, definition) }) {
				continue
			}
			seen = append(seen, definition)
			if weights == nil {
				if weights, err = readWeights(files, config, false); err != nil {
					return
				}
			}
			if !yield(&Model{Weights: weights, Tokenizer: t}, nil) {
				return
			}
		}
	}
}

// maxWidenedWeights is the size up to which a 16-bit tensor is widened as it is
// loaded. Such tensors stay in cache, so a narrow copy would save no memory traffic.
const maxWidenedWeights = 1 << 16

// loadedBlockWeights is about how many weights share an allocation. Go clears all of
// an allocation if any of its memory was used before, which for one block of all the
// weights would take as long as the rest of loading.
const loadedBlockWeights = 8 << 20

// readWeights reads the tensors that a model of configuration c has. With checkTie,
// a tied model is treated as in transformers: either of the embedding and the output
// layer stands in for the other, and two that differ stay apart.
func readWeights(files source, c Config, checkTie bool) (*Weights, error) {
	file, err := checkpoint.Open(files, architectures[c.Type].prefix)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	w, stored := describe(c), file.Tensors
	if head, hasHead := stored[headName+".weight"]; hasHead && c.Tied && checkTie {
		if embedding, ok := stored[w.Tensors[0].Name]; !ok {
			stored[w.Tensors[0].Name] = head
		} else if c.Tied = embedding.Equal(head); !c.Tied {
			w = describe(c)
		}
	}
	// Shapes come first, so that a configuration alone cannot make us allocate.
	for _, t := range w.Tensors {
		s, ok := stored[t.Name]
		if !ok {
			return nil, fmt.Errorf("the weights have no tensor %s", t.Name)
		}
		if !slices.Equal(s.Shape, t.shape()) {
			return nil, fmt.Errorf("tensor %s has shape %v, but %s implies %v", t.Name, s.Shape, ConfigFile, t.shape())
		}
	}
	w.allocate(loadedBlockWeights, func(t Tensor) (is16Bit, bfloat bool) {
		is16Bit, bfloat = stored[t.Name].Is16Bit()
		return is16Bit && !t.Vector && t.Len() > maxWidenedWeights, bfloat
	})
	errs := make([]error, len(w.Tensors))
	kernel.AllThreads().Each(len(errs), func(_, i int) {
		t := w.Tensors[i]
		if err := stored[t.Name].Read(t.Mat, 0); err != nil {
			errs[i] = fmt.Errorf("tensor %s %w", t.Name, err)
		}
	})
	return w, cmp.Or(errs...)
}
