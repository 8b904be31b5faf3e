package endpoint

import (
	"crypto/sha256"
	"crypto/subtle"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"lmcipher/shared/envelope"
)

// The variables that hold a deployment's secrets.
const (
	KeyVariable   = "LMCIPHER_KEY"
	TokenVariable = "LMCIPHER_TOKEN"
)

// minTokenLength is in characters, and makes even a token of hex digits 128 bits.
const minTokenLength = 32

// isBlank is true of white space and of the byte-order mark, which comes along when files are joined or piped.
func isBlank(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' }

func trim(text string) string { return strings.TrimFunc(text, isBlank) }

// ParseKeys reads the value of KeyVariable as envelope.ReadKeys reads a key file,
// except that blank text is an empty list. Errors never quote the text.
func ParseKeys(text string) ([]envelope.Key, error) {
	switch {
	case trim(text) == "":
		return nil, nil
	case !envelope.LooksLikeKey(text):
		return nil, fmt.Errorf("%w; give the contents of a key file, not its name", envelope.ErrNoKey)
	}
	return envelope.ReadKeys(strings.NewReader(text))
}

// checkToken lets an empty token pass, which turns decryption off.
func checkToken(text string) error {
	const hint = "make one with: openssl rand -hex 32"
	switch {
	case strings.ContainsFunc(text, func(r rune) bool { return r <= ' ' || r > '~' }):
		return fmt.Errorf("the token must be visible ASCII with no spaces; %s", hint)
	case text != "" && len(text) < minTokenLength:
		return fmt.Errorf("the token must have %d characters or more; %s", minTokenLength, hint)
	case envelope.LooksLikeKey(text):
		return fmt.Errorf("the token must not be a key, since every client holds it; %s", hint)
	}
	return nil
}

// A token is kept as its hash, so that a comparison tells nothing even of its length.
type token [sha256.Size]byte

func hashToken(text string) token { return sha256.Sum256([]byte(trim(text))) }

func (t token) matches(header http.Header) bool {
	// The Worker's library splits every header at its commas.
	scheme, text, _ := strings.Cut(strings.Join(header.Values("Authorization"), ","), " ")
	given := hashToken(text)
	return subtle.ConstantTimeCompare(given[:], t[:]) == 1 && strings.EqualFold(scheme, "Bearer")
}
