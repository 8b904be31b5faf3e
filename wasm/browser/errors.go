package main

import (
	"errors"

	"lmcipher/shared/selm"
)

// A downloadError is a language model that the browser could not fetch.
type downloadError string

func (e downloadError) Error() string { return string(e) }

// errorCode names the failures that a page may tell apart.
func errorCode(err error) string {
	if errors.As(err, new(downloadError)) {
		return "download"
	}
	return selm.ErrorCode(err)
}
