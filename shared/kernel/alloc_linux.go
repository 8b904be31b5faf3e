package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// alloc returns n zeros. A large block is asked for in huge pages: with small
// ones, page faults take most of the time that GPT-2 needs to load.
func alloc[T float32 | int32 | uint16](n int) []T {
	x := make([]T, n)
	if size := n * int(unsafe.Sizeof(x[0])); size >= 1<<20 {
		start := unsafe.Pointer(unsafe.SliceData(x))
		skip := -int(uintptr(start)) & (unix.Getpagesize() - 1)
		_ = unix.Madvise(unsafe.Slice((*byte)(start), size)[skip:], unix.MADV_HUGEPAGE) // only advice
	}
	return x
}
