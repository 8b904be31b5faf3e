package checkpoint

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"github.com/nlpodyssey/safetensors"
	"golang.org/x/sys/cpu"

	"lmcipher/shared/kernel"
)

// A Tensor is one tensor in a file.
type Tensor struct {
	Shape []uint64
	dtype safetensors.DType
	data  *io.SectionReader
}

// runValues are read at a time: few enough to be checked while they are in cache.
const runValues = 1 << 16

var errNotFinite = errors.New("holds values that are not finite")

// Is16Bit reports whether the tensor is stored in 16 bits, and if so whether as bfloat16.
func (t Tensor) Is16Bit() (is16Bit, bfloat bool) {
	return t.dtype == safetensors.F16 || t.dtype == safetensors.BF16, t.dtype == safetensors.BF16
}

// Read fills dst, which holds float32 or the tensor's own 16-bit format, with the
// tensor's values from number first on. Its errors follow the tensor's name.
func (t Tensor) Read(dst kernel.Mat, first int) error {
	is16Bit, bfloat := t.Is16Bit()
	if !is16Bit && t.dtype != safetensors.F32 {
		return fmt.Errorf("has type %s; only F32, F16 and BF16 are read", t.dtype)
	}
	n := dst.Rows * dst.Cols
	var narrow kernel.Mat // for values on their way to being widened
	if is16Bit && dst.Data != nil {
		narrow.Resize16(1, min(n, runValues), bfloat)
	}
	for at := 0; at < n; at += runValues {
		run := dst.Reshape(1, n).Slice(0, at, 1, n-at).Reshape(1, min(runValues, n-at))
		stored := run
		if narrow.Cols > 0 {
			stored = narrow.Reshape(1, run.Cols)
		}
		if err := t.readStored(stored, first+at); err != nil {
			return err
		}
		if narrow.Cols > 0 {
			stored.ReadRow(run.Data, 0)
		}
	}
	return nil
}

// readStored reads values with no conversion, and checks that they are finite.
func (t Tensor) readStored(dst kernel.Mat, first int) error {
	halves, bfloat := dst.Bits16()
	memory := Bytes(halves)
	if halves == nil {
		memory = Bytes(dst.Data)
	}
	if n, err := t.data.ReadAt(memory, int64(first)*int64(t.dtype.Size())); n < len(memory) {
		return fmt.Errorf("cannot be read: %w", err)
	}
	if sum := float64(kernel.Sum(dst.Data)); math.IsNaN(sum) || math.IsInf(sum, 0) || !finite(halves, bfloat) {
		return errNotFinite
	}
	return nil
}

// finite reports whether no value has an exponent of all ones. It looks at four at
// a time: adding one to such an exponent carries into the sign's place.
func finite(values []uint16, bfloat bool) bool {
	const fourTimes = 0x0001_0001_0001_0001
	exponents, ones := uint64(0x7c00*fourTimes), uint64(0x0400*fourTimes)
	if bfloat {
		exponents, ones = 0x7f80*fourTimes, 0x0080*fourTimes
	}
	var carries uint64
	for ; len(values) >= 4; values = values[4:] {
		carries |= (uint64(values[0])|uint64(values[1])<<16|uint64(values[2])<<32|uint64(values[3])<<48)&exponents + ones
	}
	for _, v := range values {
		carries |= uint64(v)&exponents + ones
	}
	return carries&(0x8000*fourTimes) == 0
}

// Equal reports whether two tensors can be read, and have the same shape and values.
func (t Tensor) Equal(other Tensor) bool {
	if !slices.Equal(t.Shape, other.Shape) {
		return false
	}
	var a, b kernel.Mat
	for at, n := 0, int(t.data.Size()/int64(t.dtype.Size())); at < n; at += runValues {
		a.Resize(1, min(runValues, n-at))
		b.Resize(1, a.Cols)
		if t.Read(a, at) != nil || other.Read(b, at) != nil || !slices.Equal(a.Data, b.Data) {
			return false
		}
	}
	return true
}

// Bytes returns the memory of x, which is its little-endian encoding. That spares
// converting gigabytes each time a model is loaded or hashed.
func Bytes[T float32 | uint16](x []T) []byte {
	if cpu.IsBigEndian {
		panic("checkpoint: big-endian machines are not supported")
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(x))), len(x)*int(unsafe.Sizeof(x[0])))
}
