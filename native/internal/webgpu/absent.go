//go:build !(cgo && (linux || darwin || windows) && (amd64 || arm64))

package webgpu

import "errors"

func openGPU() (*gpu, error) {
	return nil, errors.New("this lmcipher was built without WebGPU, which needs a C compiler at build time, and Linux, macOS or Windows on amd64 or arm64")
}
