package lesson

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"unicode/utf8"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// maxSizedText is the longest text in bytes for MeasureSizes, which runs as the reader types.
const maxSizedText = 1000

// A Character is one of a text's, or a byte that is not UTF-8, with the model's surprisal at it.
type Character struct {
	Bytes []byte  `json:"bytes"`
	Bits  float64 `json:"bits"`
}

// Surprisal returns the characters that lie within a text's first limit bytes, as
// the variant compact has the model read them.
func Surprisal(ctx context.Context, b backend.Backend, text []byte, limit int) ([]Character, error) {
	// Each byte is one of tiny's tokens.
	_, bits, err := selm.Surprisal(ctx, b, text[:min(len(text), limit)], 0)
	characters := []Character{}
	for at := 0; at < len(bits); {
		_, n := utf8.DecodeRune(text[at:])
		if at+n > len(bits) {
			break
		}
		c := Character{Bytes: text[at : at+n]}
		for _, cost := range bits[at : at+n] {
			c.Bits += cost
		}
		characters, at = append(characters, c), at+n
	}
	return characters, err
}

// Sizes are in bytes: of a text, and of its whole ciphertext under two variants.
type Sizes struct {
	Message int `json:"message"`
	Sealed  int `json:"sealed"`
	Compact int `json:"compact"`
	// Overhead is the size of the compact ciphertext of an empty message.
	Overhead   int         `json:"overhead"`
	Characters []Character `json:"characters"`
}

// MeasureSizes encrypts a text under both variants. Its key and salt are fixed, so
// that a size changes only when the text does.
func MeasureSizes(ctx context.Context, b backend.Backend, text []byte) (s Sizes, err error) {
	if len(text) > maxSizedText {
		return s, fmt.Errorf("the text has %d bytes, and this demonstration takes at most %d", len(text), maxSizedText)
	}
	for _, job := range []struct {
		size    *int
		variant envelope.Variant
		text    []byte
	}{{&s.Sealed, envelope.Sealed, text}, {&s.Compact, envelope.Compact, text}, {&s.Overhead, envelope.Compact, nil}} {
		var out bytes.Buffer
		o := selm.Options{Variant: job.variant, ModelName: tiny.Name, Salt: rand.NewChaCha8([32]byte{})}
		if _, err := selm.Encrypt(ctx, &out, bytes.NewReader(job.text), envelope.Key{1}, b, o); err != nil {
			return s, err
		}
		*job.size = out.Len()
	}
	s.Message = len(text)
	s.Characters, err = Surprisal(ctx, b, text, len(text))
	return s, err
}
