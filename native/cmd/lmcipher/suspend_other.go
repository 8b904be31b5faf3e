//go:build !unix

package main

func forbidSuspend() (allow func()) { return func() {} }
