//go:build !linux

package safefile

import (
	"errors"
	"os"
)

func createNameless(string) *os.File { return nil }

func giveName(*os.File, string) (string, error) { return "", errors.ErrUnsupported }
