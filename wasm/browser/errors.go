package main

import (
	"cmp"
	"errors"

	"lmcipher/shared/selm"
)

// A codedError has one of the codes that wasm/npm/src/errors.ts lists.
type codedError struct {
	code string
	error
}

func (e codedError) Unwrap() error { return e.error }

// badArgument marks an error as the fault of a call's options, and not of its text.
func badArgument(err error) error { return codedError{"argument", err} }

// errorCode names the failures that a caller may tell apart. What has no other code is a refusal of the input.
func errorCode(err error) string {
	if coded, ok := errors.AsType[codedError](err); ok {
		return coded.code
	}
	return cmp.Or(selm.ErrorCode(err), "input")
}
