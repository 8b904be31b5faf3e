//go:build !unix

package safefile

import (
	"io/fs"
	"os"
)

func copyOwner(*os.File, fs.FileInfo) (keptGroup bool) { return true }
