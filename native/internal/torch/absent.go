//go:build !torch

// Package torch is the back end on libtorch. It is built only with the tag
// torch, which "./build.sh torch" sets.
package torch

import (
	"errors"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
)

var errAbsent = errors.New("this lmcipher was built without libtorch; ./build.sh torch builds it in")

// AllowMallocTuning does nothing without libtorch.
func AllowMallocTuning() {}

// Probe names the device that New would use, and says whether it is a real GPU.
func Probe() (device string, gpu bool, err error) { return "", false, errAbsent }

// New returns a back end that runs model.
func New(*gpt.Model) (backend.Backend, error) { return nil, errAbsent }
