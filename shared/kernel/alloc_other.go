//go:build !linux

package kernel

// Alloc returns n zeros.
func Alloc[T float32 | int32](n int) []T { return make([]T, n) }
