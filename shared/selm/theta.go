package selm

import (
	"cmp"
	"errors"
	"io"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm/internal/construction"
)

// ReadThetas calls visit for each chunk of src, in order, with its θ, its
// projection and its first prompt. All of them are authenticated, but nothing is
// recited, so the digests are not checked. They give the message away.
//
// The θ of the variant compact is a matrix with 32 columns, row after row. It has
// no Space, and Bias is what it does to the logits.
func ReadThetas(src *envelope.Reader, secret envelope.Secret, open Opener, visit func(backend.Recital) error) error {
	if err := src.Unlock(secret); err != nil {
		return err
	}
	d := decrypter{params: src.Header.Params, reader: src}
	for {
		group, err := src.Next()
		if err == nil && d.backend == nil {
			err = d.open(open)
		}
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		for _, chunk := range d.chunksOf(group) {
			r := d.construction.Recital(d.params, d.backend.Model(), chunk)
			r.Theta = d.construction.Theta(d.params, chunk.Record)
			if err := visit(r); err != nil {
				return err
			}
		}
	}
}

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
		// Format 1 tells how many bits of the last byte are spare.
		bits := cmp.Or(p.Dim(stored.Length)*p.Bits, 8*len(stored.Theta))
		for _, bit := range construction.Unpack(stored.Theta, bits, 1) {
			theta = append(theta, backend.Grid(1).Value(bit))
		}
	})
	return theta, err
}
