// Package npy writes arrays of float32 in NumPy's .npy format, version 1.0.
package npy

import (
	"encoding/binary"
	"fmt"
	"math"
)

// HeaderBytes is the size of every header that Marshal writes. The values follow it.
const HeaderBytes = 128

// Marshal returns values as a vector, or if columns is not 0 as a matrix of that width.
func Marshal(values []float32, columns int) []byte {
	shape := fmt.Sprintf("(%d,)", len(values))
	if columns != 0 {
		shape = fmt.Sprintf("(%d, %d)", len(values)/columns, columns)
	}
	const magic = "\x93NUMPY\x01\x00"
	const textBytes = HeaderBytes - len(magic) - 2
	data := binary.LittleEndian.AppendUint16([]byte(magic), uint16(textBytes))
	data = fmt.Appendf(data, "%-*s\n", textBytes-1, "{'descr': '<f4', 'fortran_order': False, 'shape': "+shape+", }")
	for _, v := range values {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
	}
	return data
}
