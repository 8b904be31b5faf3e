// Package checkpoint reads and writes a model's tensors as safetensors files.
// Tensors are read piece by piece, so a file is never in memory beside its values.
package checkpoint

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/bits"
	"slices"
	"strings"

	"github.com/nlpodyssey/safetensors"
)

// The tensors are in WeightsFile, or in the shards that IndexFile lists.
const (
	WeightsFile = "model.safetensors"
	IndexFile   = "model.safetensors.index.json"
)

// maxHeaderBytes is the limit that the safetensors format sets.
const maxHeaderBytes = 100_000_000

// lengthBytes is the size of the number that starts a file, and gives its header's length.
const lengthBytes = 8

// A File is an open file of tensors.
type File interface {
	io.ReaderAt
	io.Seeker
	io.Closer
}

// A Folder has a model's files. Its errors are fs.ErrNotExist for a name that it lacks.
type Folder interface {
	Open(name string) (File, error)
	// Text returns a file's contents in UTF-8.
	Text(name string) ([]byte, error)
}

// A Checkpoint is the tensors of a folder, which can be read until it is closed.
type Checkpoint struct {
	Tensors map[string]Tensor
	files   []File
}

// Open reads the headers of a folder's files. It removes prefix from tensors' names.
func Open(folder Folder, prefix string) (*Checkpoint, error) {
	c := &Checkpoint{Tensors: map[string]Tensor{}}
	err := c.add(folder, WeightsFile, prefix)
	if errors.Is(err, fs.ErrNotExist) {
		err = c.addShards(folder, prefix)
	}
	if err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Close closes the checkpoint's files.
func (c *Checkpoint) Close() {
	for _, f := range c.files {
		_ = f.Close() // they were only read
	}
}

func (c *Checkpoint) addShards(folder Folder, prefix string) error {
	data, err := folder.Text(IndexFile)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s: %w (weights in other formats are not read)", WeightsFile, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return fmt.Errorf("%s: %w", IndexFile, err)
	}
	for _, shard := range slices.Compact(slices.Sorted(maps.Values(index.Shards))) {
		if !fs.ValidPath(shard) || strings.ContainsAny(shard, `/\`) {
			return fmt.Errorf("%s names %q, which is not a file beside it", IndexFile, shard)
		}
		if err := c.add(folder, shard, prefix); err != nil {
			return err
		}
	}
	return nil
}

func (c *Checkpoint) add(folder Folder, name, prefix string) error {
	file, err := folder.Open(name)
	if err != nil {
		return err
	}
	c.files = append(c.files, file)
	tensors, err := readHeader(file)
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		c.Tensors[strings.TrimPrefix(name, prefix)] = tensors[name]
	}
	return nil
}

// readHeader lists a file's tensors. It checks that together they are as large as
// the rest of the file, so that a small file cannot ask for much memory.
func readHeader(file File) (map[string]Tensor, error) {
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	var length uint64
	if err := binary.Read(io.NewSectionReader(file, 0, size), binary.LittleEndian, &length); err != nil {
		return nil, fmt.Errorf("reading its header: %w", err)
	}
	if length > min(maxHeaderBytes, uint64(size-lengthBytes)) {
		return nil, fmt.Errorf("it has %d bytes, and claims a header of %d", size, length)
	}
	var header safetensors.Metadata
	if err := json.NewDecoder(io.NewSectionReader(file, lengthBytes, int64(length))).Decode(&header); err != nil {
		return nil, err
	}
	first := lengthBytes + int64(length)
	tensors, dataBytes, total := map[string]Tensor{}, uint64(size-first), uint64(0)
	for name, info := range header.Tensors() {
		start, end := info.DataOffsets[0], info.DataOffsets[1]
		if start > end || end > dataBytes {
			return nil, errors.New("it ends before its tensors do")
		}
		want, overflow := info.DType.Size(), uint64(0)
		for _, n := range info.Shape {
			high, low := bits.Mul64(want, n)
			want, overflow = low, overflow|high
		}
		if want != end-start || overflow != 0 {
			return nil, fmt.Errorf("the size of tensor %q does not match its shape", name)
		}
		total += want
		tensors[name] = Tensor{info.Shape, info.DType, io.NewSectionReader(file, first+int64(start), int64(want))}
	}
	if total != dataBytes {
		return nil, fmt.Errorf("its tensors take %d bytes, and it has %d for them", total, dataBytes)
	}
	return tensors, nil
}
