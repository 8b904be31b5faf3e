//go:build !amd64 || purego

package kernel

func vectorSets() []set { return nil }
