// Package experimenttest has what the tests of the studies share.
package experimenttest

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"lmcipher/native/internal/experiment"
)

// Quietly returns a run in dir that calls each after every trial.
func Quietly(dir string, each func()) experiment.Run {
	return experiment.Run{Dir: dir, Seed: 1, MayReplace: func(string) error { return os.ErrExist }, Notice: func(string) {}, Progress: func(string, int) func(int) {
		return func(done int) {
			if done > 0 {
				each()
			}
		}
	}}
}

// Contents returns the files of a results folder, less the logs, whose order is that of the work.
func Contents(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() && !strings.HasPrefix(name, "log/") {
			data, _ := os.ReadFile(filepath.Join(dir, name))
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
