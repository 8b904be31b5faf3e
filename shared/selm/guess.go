package selm

import (
	"context"
	"slices"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm/internal/construction"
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
	var chunks []construction.Chunk
	left := limit
	_, err := src.Skim(func(stored envelope.Record) {
		if left > 0 {
			chunks = append(chunks, construction.Chunk{Record: stored, Seed: seed(uint64(len(chunks))), MaxBytes: left})
			left -= stored.Length
		}
	})
	if err != nil {
		return nil, err
	}
	texts, err := d.recite(ctx, chunks)
	text := slices.Concat(texts...)
	return text[:min(len(text), limit)], err
}
