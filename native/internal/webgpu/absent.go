//go:build !(cgo && (linux || darwin || windows) && (amd64 || arm64))

package webgpu

import (
	"errors"

	"lmcipher/shared/backend"
	"lmcipher/shared/gpt"
)

var errAbsent = errors.New("this lmcipher was built without WebGPU, which needs a C compiler at build time, and Linux, macOS or Windows on amd64 or arm64")

// Probe names the device that New would use, and says whether it is a real GPU.
func Probe() (device string, gpu bool, err error) { return "", false, errAbsent }

// New returns a back end that runs model.
func New(*gpt.Model) (backend.Backend, error) { return nil, errAbsent }
