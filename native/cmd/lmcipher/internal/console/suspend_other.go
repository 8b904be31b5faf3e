//go:build !unix

package console

func forbidSuspend() (allow func()) { return func() {} }
