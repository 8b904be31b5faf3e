//go:build unix

package hub

import (
	"io/fs"
	"path/filepath"
	"syscall"
	"testing"
)

func TestTheUmaskDecidesWhoCanUseTheCache(t *testing.T) {
	_, c := start(t)
	defer syscall.Umask(syscall.Umask(0o002))
	mustLoad(t, c, "me/model")
	err := filepath.Walk(c.Cache, func(path string, info fs.FileInfo, err error) error {
		if err == nil && path != c.Cache && (info.IsDir() && info.Mode().Perm() != 0o775 || info.Mode().IsRegular() && info.Mode().Perm() != 0o664) {
			t.Errorf("%s is %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}
