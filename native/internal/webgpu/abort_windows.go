//go:build cgo && windows && (amd64 || arm64)

package webgpu

// catchAbort cannot help here: Windows ends an aborting process with no signal.
func catchAbort() (aborted <-chan struct{}, disarm func()) { return nil, func() {} }
