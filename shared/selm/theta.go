package selm

import (
	"encoding/binary"
	"io"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
)

func encodeTheta(p envelope.Params, theta []float32) []byte {
	if p.Bits == envelope.FloatBits {
		packed, _ := binary.Append(nil, binary.BigEndian, theta) // cannot fail on floats
		return packed
	}
	levels := make([]uint8, len(theta))
	for i, x := range theta {
		levels[i] = backend.Grid(p.Bits).Level(x)
	}
	return envelope.Pack(levels, p.Bits)
}

func decodeTheta(p envelope.Params, packed []byte, dim int) []float32 {
	theta := make([]float32, dim)
	if p.Bits == envelope.FloatBits {
		_, _ = binary.Decode(packed, binary.BigEndian, theta) // the envelope has checked the size
		return theta
	}
	for i, level := range envelope.Unpack(packed, dim, p.Bits) {
		theta[i] = backend.Grid(p.Bits).Value(level)
	}
	return theta
}

// Intercept returns the coordinates of a ciphertext as anyone can read them
// with no key, one chunk after another. Those of the sealed variant are its
// stored bits, as ±1.
func Intercept(ciphertext io.Reader) ([]float32, error) {
	src, err := envelope.NewReader(ciphertext)
	if err != nil {
		return nil, err
	}
	var theta []float32
	p := src.Header.Params
	_, err = src.Skim(func(n int, stored envelope.Record) {
		as, dim := p, p.Dim(n)
		if p.Variant == envelope.Sealed {
			as.Bits, dim = 1, dim*p.Bits
		}
		theta = append(theta, decodeTheta(as, stored.Theta, dim)...)
	})
	return theta, err
}
