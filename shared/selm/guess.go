package selm

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
)

// Guess shows what a wrong key would give if it were not refused. It takes the
// coordinates of src as they are stored, puts them through the projections that
// seed gives each chunk, and returns up to limit bytes of what the model then
// recites. Nothing is authenticated, so the result is for teaching only.
func Guess(ctx context.Context, src *envelope.Reader, b backend.Backend, seed func(chunk uint64) subspace.Seed, limit int) ([]byte, error) {
	d := decrypter{params: src.Header.Params}
	if err := d.open(Using(b)); err != nil {
		return nil, err
	}
	var recitals []backend.Recital
	left := limit
	_, err := src.Skim(func(n int, stored envelope.Record) {
		if left > 0 {
			r := d.recital(seed(uint64(len(recitals))), stored, n)
			r.Length = min(n, left)
			recitals, left = append(recitals, r), left-n
		}
	})
	if err != nil {
		return nil, err
	}
	chunks, err := d.decode(ctx, recitals)
	text := slices.Concat(chunks...)
	return text[:min(len(text), limit)], err
}
