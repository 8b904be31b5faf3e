//go:build !linux

package kernel

// alloc returns n zeros.
func alloc[T float32 | int32 | uint16](n int) []T { return make([]T, n) }
