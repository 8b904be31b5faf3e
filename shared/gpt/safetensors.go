package gpt

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"
	"golang.org/x/sys/cpu"

	"lmcipher/shared/kernel"
)

// stored maps tensor names, less the prefix that some checkpoints add, to their bytes.
type stored map[string]safetensors.TensorView

const namePrefix = "transformer."

// tie reports whether the token embedding can serve as the output layer. As in
// transformers, either tensor stands in for the other, and two that differ stay apart.
func (s stored) tie() bool {
	embedding, hasEmbedding := s[embeddingName]
	head, hasHead := s[headName]
	switch {
	case !hasHead:
		return true
	case !hasEmbedding:
		s[embeddingName] = head
		return true
	case !slices.Equal(embedding.Shape(), head.Shape()):
		return false
	case embedding.DType() == head.DType() && bytes.Equal(embedding.Data(), head.Data()):
		return true
	}
	n := len(head.Data()) / int(head.DType().Size())
	a, b := make([]float32, n), make([]float32, n)
	return decode(a, embedding) == nil && decode(b, head) == nil && slices.Equal(a, b)
}

// weights decodes the tensors that a model of configuration c has.
func (s stored) weights(c Config) (*Weights, error) {
	// Shapes come first, so that a configuration alone cannot make us allocate.
	for _, t := range layout(c, nil).Tensors {
		view, ok := s[t.Name]
		if !ok {
			return nil, fmt.Errorf("the weights have no tensor %s", t.Name)
		}
		if !slices.Equal(view.Shape(), t.shape()) {
			return nil, fmt.Errorf("tensor %s has shape %v, but %s implies %v", t.Name, view.Shape(), ConfigFile, t.shape())
		}
	}
	w := NewWeights(c)
	errs := make([]error, len(w.Tensors))
	kernel.AllThreads().Each(len(errs), func(_, i int) {
		t := w.Tensors[i]
		if err := decode(t.Data, s[t.Name]); err != nil {
			errs[i] = fmt.Errorf("tensor %s %w", t.Name, err)
		}
	})
	return w, cmp.Or(errs...)
}

func readStored(folder Folder) (stored, error) {
	tensors := stored{}
	err := tensors.add(folder, WeightsFile)
	if !errors.Is(err, fs.ErrNotExist) {
		return tensors, err
	}
	data, err := folder.text(IndexFile)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s: %w (weights in other formats are not read)", WeightsFile, fs.ErrNotExist)
	} else if err != nil {
		return nil, err
	}
	var index struct {
		Shards map[string]string `json:"weight_map"`
	}
	if err := json.Unmarshal(data, &index); err != nil {
		return nil, fmt.Errorf("%s: %w", IndexFile, err)
	}
	for _, shard := range slices.Compact(slices.Sorted(maps.Values(index.Shards))) {
		if !fs.ValidPath(shard) || strings.ContainsAny(shard, `/\`) {
			return nil, fmt.Errorf("%s names %q, which is not a file beside it", IndexFile, shard)
		}
		if err := tensors.add(folder, shard); err != nil {
			return nil, err
		}
	}
	return tensors, nil
}

func (s stored) add(folder Folder, name string) error {
	data, err := folder(name)
	if err != nil {
		return err
	}
	file, err := safetensors.Deserialize(data)
	if err != nil {
		return fmt.Errorf("%s is damaged: %w", name, err)
	}
	for _, t := range file.Tensors() {
		s[strings.TrimPrefix(t.Name, namePrefix)] = t.TensorView
	}
	return nil
}

func (t Tensor) shape() []uint64 {
	if t.Vector {
		return []uint64{uint64(t.Cols)}
	}
	return []uint64{uint64(t.Rows), uint64(t.Cols)}
}

func decode(dst []float32, view safetensors.TensorView) error {
	data := view.Data()
	switch view.DType() {
	case safetensors.F32:
		copy(littleEndian(dst), data)
	case safetensors.F16:
		for i := range dst {
			dst[i] = float16.Frombits(binary.LittleEndian.Uint16(data[2*i:])).Float32()
		}
	case safetensors.BF16:
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:])) << 16)
		}
	default:
		return fmt.Errorf("has type %s; only F32, F16 and BF16 are read", view.DType())
	}
	if sum := float64(kernel.Sum(dst)); math.IsNaN(sum) || math.IsInf(sum, 0) {
		return errors.New("holds values that are not finite")
	}
	return nil
}

// littleEndian returns the memory of x, which spares half a gigabyte of
// conversion each time GPT-2 is loaded or hashed.
func littleEndian(x []float32) []byte {
	if cpu.IsBigEndian {
		panic("gpt: big-endian machines are not supported")
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), 4*len(x))
}

// marshal encodes the weights as a float16 safetensors file.
func (w *Weights) marshal() ([]byte, error) {
	tensors := stored{}
	for _, t := range w.Tensors {
		data := make([]byte, 0, 2*len(t.Data))
		for _, v := range t.Data {
			data = binary.LittleEndian.AppendUint16(data, float16.Fromfloat32(v).Bits())
		}
		view, err := safetensors.NewTensorView(safetensors.F16, t.shape(), data)
		if err != nil {
			return nil, err
		}
		if t.Name != headName {
			t.Name = namePrefix + t.Name
		}
		tensors[t.Name] = view
	}
	return safetensors.Serialize(tensors, map[string]string{"format": "pt"})
}
