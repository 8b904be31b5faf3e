//go:build unix

package safefile

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestReplaceKeepsOwnerAndMode(t *testing.T) {
	user, group := os.Getuid(), os.Getgid()
	if user == 0 {
		user, group = 1000, 1001
	}
	for private, want := range map[bool]fs.FileMode{false: 0o640, true: 0o600} {
		path := filepath.Join(t.TempDir(), "out")
		must(t, os.WriteFile(path, nil, 0o600))
		must(t, os.Chown(path, user, group))
		must(t, os.Chmod(path, 0o640))
		f, err := Replace(path)
		must(t, err)
		f.Private = private
		must(t, f.Commit())
		info, err := os.Stat(path)
		must(t, err)
		if owner := info.Sys().(*syscall.Stat_t); info.Mode() != want || int(owner.Uid) != user || int(owner.Gid) != group {
			t.Errorf("private %v: the file is %d:%d %v", private, owner.Uid, owner.Gid, info.Mode())
		}
	}
}
