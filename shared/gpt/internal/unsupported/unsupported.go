// Package unsupported makes the error for a model's file that is sound, but asks
// for something that lmcipher does not do.
package unsupported

import (
	"errors"
	"fmt"
)

// Errorf returns an error that is errors.ErrUnsupported, without that error's own words.
func Errorf(format string, args ...any) error {
	return unsupportedError{fmt.Errorf(format, args...)}
}

type unsupportedError struct{ error }

func (unsupportedError) Is(target error) bool { return target == errors.ErrUnsupported }
