//go:build !cgo

package webgpu

import (
	"errors"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
)

var errAbsent = errors.New("this lmcipher was built without cgo, which WebGPU needs; build it with a C compiler installed")

// Probe names the device that New would use, and says whether it is a real GPU.
func Probe() (device string, gpu bool, err error) { return "", false, errAbsent }

// New returns a back end that runs model.
func New(*gpt.Model) (backend.Backend, error) { return nil, errAbsent }
