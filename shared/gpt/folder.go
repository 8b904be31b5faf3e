package gpt

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"

	"lmcipher/shared/gpt/internal/checkpoint"
	"lmcipher/shared/gpt/internal/tokenizer"
	"lmcipher/shared/text"
)

// The files of a Hugging Face folder that a model is read from. The weights are
// in WeightsFile or in the shards that IndexFile lists, and the tokenizer is in
// TokenizerFile or in VocabFile and MergesFile.
const (
	ConfigFile    = "config.json"
	WeightsFile   = checkpoint.WeightsFile
	IndexFile     = checkpoint.IndexFile
	TokenizerFile = tokenizer.File
	VocabFile     = tokenizer.VocabFile
	MergesFile    = tokenizer.MergesFile
)

// A Folder returns the contents of a model's file, or an error that is
// fs.ErrNotExist if it has none of that name. Load keeps none of the bytes.
type Folder func(name string) ([]byte, error)

// A source opens a model's files, whether from a Folder or an fs.FS.
type source func(name string) (checkpoint.File, error)

type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

func (f Folder) open(name string) (checkpoint.File, error) {
	data, err := f(name)
	return memoryFile{bytes.NewReader(data)}, err
}

func sourceOf(folder fs.FS) source {
	return func(name string) (checkpoint.File, error) {
		file, err := folder.Open(name)
		if err != nil {
			return nil, err
		}
		if f, ok := file.(checkpoint.File); ok {
			return f, nil
		}
		defer file.Close()
		data, err := io.ReadAll(file)
		return memoryFile{bytes.NewReader(data)}, err
	}
}

// Open implements checkpoint.Folder.
func (s source) Open(name string) (checkpoint.File, error) { return s(name) }

// Text returns one of the text files as UTF-8, however an editor saved it.
func (s source) Text(name string) ([]byte, error) {
	file, err := s(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	if size > maxTextBytes {
		return nil, fmt.Errorf("%s is not a file of at most %d MiB", name, maxTextBytes>>20)
	}
	data := make([]byte, size)
	if _, err := io.ReadFull(io.NewSectionReader(file, 0, size), data); err != nil {
		return nil, err
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return []byte(decoded), nil
}

// maxTextBytes is twice the size of a tokenizer.json for the largest vocabulary allowed.
const maxTextBytes = 256 << 20
