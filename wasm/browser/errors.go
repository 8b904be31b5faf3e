package main

import (
	"errors"

	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
)

// kinds name the failures that a page may tell apart, as the test vectors do.
var kinds = []struct {
	name string
	err  error
}{
	{"format", envelope.ErrFormat},
	{"key", envelope.ErrKey},
	{"damaged", envelope.ErrDamaged},
	{"digest", envelope.ErrDigest},
	{"model", selm.ErrModel},
}

// A downloadError is a language model that the browser could not fetch.
type downloadError string

func (e downloadError) Error() string { return string(e) }

func kindOf(err error) string {
	if errors.As(err, new(downloadError)) {
		return "download"
	}
	for _, kind := range kinds {
		if errors.Is(err, kind.err) {
			return kind.name
		}
	}
	return ""
}
