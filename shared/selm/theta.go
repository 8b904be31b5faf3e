package selm

import (
	"io"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm/internal/construction"
)

// Intercept returns the coordinates of a ciphertext as anyone can read them
// with no key, one chunk after another. Where θ is encrypted, they are its
// stored bits, as ±1.
func Intercept(ciphertext io.Reader) ([]float32, error) {
	src, err := envelope.NewReader(ciphertext)
	if err != nil {
		return nil, err
	}
	var theta []float32
	p := src.Header.Params
	_, err = src.Skim(func(stored envelope.Record) {
		if p.Variant.InClear() {
			theta = append(theta, constructions[p.Variant].Theta(p, stored)...)
			return
		}
		for _, bit := range construction.Unpack(stored.Theta, p.Dim(stored.Length)*p.Bits, 1) {
			theta = append(theta, backend.Grid(1).Value(bit))
		}
	})
	return theta, err
}
