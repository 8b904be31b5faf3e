package fileio

import (
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// SameFile is os.SameFile, except on Windows, where that takes all pipes and
// devices for one file. Their names then tell them apart.
func SameFile(a, b fs.FileInfo) bool {
	if !os.SameFile(a, b) {
		return false
	}
	return runtime.GOOS != "windows" || a.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) == 0 || sameName(a.Name(), b.Name())
}

// sameName ignores capitals on the systems whose disks usually do.
func sameName(a, b string) bool {
	return a == b || (runtime.GOOS == "windows" || runtime.GOOS == "darwin") && strings.EqualFold(a, b)
}

// SameDestination reports whether two values of -o lead to one file, which need not exist yet.
func SameDestination(a, b string) bool {
	locate := func(path string) (place fs.FileInfo, name string) {
		if path == "" || path == "-" {
			place, _ = os.Stdout.Stat()
		} else if place, _ = os.Stat(path); place == nil {
			place, _ = os.Stat(filepath.Dir(path))
			name = filepath.Base(path)
		}
		return place, name
	}
	placeA, nameA := locate(a)
	placeB, nameB := locate(b)
	return SameFile(placeA, placeB) && sameName(nameA, nameB)
}
