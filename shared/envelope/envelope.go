// Package envelope is lmcipher's ciphertext format and all of its
// cryptography, as docs/format.md defines them. It knows no model: it seals and
// opens records of coordinates, and package selm decides what they mean.
//
// Write with NewWriter. Read with NewReader, then Unlock, then Next.
package envelope

import (
	"errors"
	"fmt"
)

// The kinds of failure, for errors.Is.
var (
	// ErrFormat is input that is not a ciphertext that this version can read.
	ErrFormat = errors.New("not a valid ciphertext")
	// ErrKey is a header that the secret does not authenticate.
	ErrKey = errors.New("wrong key or passphrase, or a damaged header")
	// ErrDamaged is a ciphertext that was changed, cut or extended.
	ErrDamaged = errors.New("the ciphertext is damaged")
	// ErrDigest is recited text that is not what was encrypted.
	ErrDigest = errors.New("the model's recital does not match the message's digest")
	// ErrNoKey is a key file with no key in it, not even a mistyped one.
	ErrNoKey = errors.New("it holds no lmcipher key")
)

// A rewordedError is of one of those kinds, whose own words would mislead.
type rewordedError struct {
	kind    error
	message string
}

func (e rewordedError) Error() string { return e.message }
func (e rewordedError) Unwrap() error { return e.kind }

var errSeveralMessages = rewordedError{ErrDamaged, "the input holds more than one message; give them one at a time, each in a file of its own"}

func invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrFormat, fmt.Sprintf(format, args...))
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
}
