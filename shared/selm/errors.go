package selm

import (
	"errors"

	"lmcipher/shared/envelope"
)

// ErrorCode names the kind of a failure to decrypt, as the test vectors, the
// endpoint and the site do: "format", "key", "damaged", "digest" or "model".
// Such an error's text holds no secret. For any other error it returns "".
func ErrorCode(err error) string {
	switch {
	case errors.Is(err, envelope.ErrFormat):
		return "format"
	case errors.Is(err, envelope.ErrKey):
		return "key"
	case errors.Is(err, envelope.ErrDamaged):
		return "damaged"
	case errors.Is(err, envelope.ErrDigest):
		return "digest"
	case errors.Is(err, ErrModel):
		return "model"
	}
	return ""
}
