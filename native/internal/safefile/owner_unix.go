//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"syscall"
)

// copyOwner gives file the owner and group of old, and reports whether it has
// that group. Only root can give a file away; others keep what they may.
func copyOwner(file *os.File, old fs.FileInfo) (keptGroup bool) {
	owner, ok := old.Sys().(*syscall.Stat_t)
	return ok && (file.Chown(int(owner.Uid), int(owner.Gid)) == nil || file.Chown(-1, int(owner.Gid)) == nil)
}
