package checkpoint

import (
	"iter"
	"math"

	"github.com/nlpodyssey/safetensors"
	"github.com/x448/float16"

	"lmcipher/shared/kernel"
)

// An Entry is a tensor to write. Its matrix has no gaps between rows.
type Entry struct {
	Name   string
	Shape  []uint64
	Values kernel.Mat
}

// Marshal returns a safetensors file, in the first of float16, bfloat16 and float32
// that holds every value exactly.
func Marshal(entries []Entry) ([]byte, error) {
	views, dtype := map[string]safetensors.TensorView{}, safetensors.F32
	for _, narrow := range []safetensors.DType{safetensors.F16, safetensors.BF16} {
		if dtype == safetensors.F32 && allExact(entries, narrow) {
			dtype = narrow
		}
	}
	for _, e := range entries {
		data := Bytes(e.Values.Data)
		if dtype != safetensors.F32 || len(data) == 0 {
			data = make([]byte, 0, e.Values.Rows*e.Values.Cols*int(dtype.Size()))
			for run := range encode(e.Values, dtype) {
				data = append(data, run...)
			}
		}
		view, err := safetensors.NewTensorView(dtype, e.Shape, data)
		if err != nil {
			return nil, err
		}
		views[e.Name] = view
	}
	return safetensors.Serialize(views, map[string]string{"format": "pt"})
}

func allExact(entries []Entry, dtype safetensors.DType) bool {
	for _, e := range entries {
		if !exact(e.Values, dtype) {
			return false
		}
	}
	return true
}

// Canonical yields m's values in pieces, in an encoding that does not depend on how
// they are held: float32, or bfloat16 if that is allowed and exact for all of them.
func Canonical(m kernel.Mat, allowBfloat bool) iter.Seq[[]byte] {
	if allowBfloat && exact(m, safetensors.BF16) {
		return encode(m, safetensors.BF16)
	}
	return encode(m, safetensors.F32)
}

// heldAs returns m's memory if it is in the given format already.
func heldAs(m kernel.Mat, dtype safetensors.DType) []byte {
	halves, bfloat := m.Bits16()
	switch {
	case dtype == safetensors.F32:
		return Bytes(m.Data)
	case bfloat == (dtype == safetensors.BF16):
		return Bytes(halves)
	}
	return nil
}

// runs yields m's values as float32, in pieces that are valid until the next.
func runs(m kernel.Mat) iter.Seq[[]float32] {
	return func(yield func([]float32) bool) {
		var run kernel.Mat
		for at, n := 0, m.Rows*m.Cols; at < n; at += runValues {
			if run.Set(m.Reshape(1, n).Slice(0, at, 1, min(runValues, n-at))); !yield(run.Data) {
				return
			}
		}
	}
}

// narrow returns x in a 16-bit format, and whether that is exact.
func narrow(x float32, dtype safetensors.DType) (bits uint16, exact bool) {
	if dtype == safetensors.BF16 {
		return uint16(math.Float32bits(x) >> 16), uint16(math.Float32bits(x)) == 0
	}
	half := float16.Fromfloat32(x)
	return half.Bits(), half.Float32() == x
}

func exact(m kernel.Mat, dtype safetensors.DType) bool {
	if len(heldAs(m, dtype)) > 0 {
		return true
	}
	for run := range runs(m) {
		for _, x := range run {
			if _, ok := narrow(x, dtype); !ok {
				return false
			}
		}
	}
	return true
}

// encode yields m's values in the given format, in pieces that are valid until the next.
func encode(m kernel.Mat, dtype safetensors.DType) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		if memory := heldAs(m, dtype); len(memory) > 0 {
			yield(memory)
			return
		}
		var halves []uint16
		for run := range runs(m) {
			piece := Bytes(run)
			if dtype != safetensors.F32 {
				halves = halves[:0]
				for _, x := range run {
					bits, _ := narrow(x, dtype)
					halves = append(halves, bits)
				}
				piece = Bytes(halves)
			}
			if !yield(piece) {
				return
			}
		}
	}
}
