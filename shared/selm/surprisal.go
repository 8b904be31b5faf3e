package selm

import (
	"context"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm/internal/compact"
)

// Surprisal returns a text's tokens and what each costs the back end's model, in
// bits. Their sum is the text's cross-entropy, and Tokenizer.Piece gives a token's
// bytes. The model reads the text in the chunks of the variant compact, each from
// an empty context. chunkTokens is that variant's setting chunk, or 0 for its default.
func Surprisal(ctx context.Context, b backend.Backend, text []byte, chunkTokens int) (tokens []int32, bits []float64, err error) {
	o := Options{Variant: envelope.Compact}
	if chunkTokens != 0 {
		o.Set = map[string]float64{"chunk": float64(chunkTokens)}
	}
	_, p, err := o.encoder(b.Model())
	if err != nil {
		return nil, nil, err
	}
	return compact.Surprisal(ctx, b, p, text)
}
