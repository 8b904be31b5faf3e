package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func holds(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, err := os.ReadDir(dir)
	must(t, err)
	if !slices.EqualFunc(entries, want, func(e os.DirEntry, name string) bool { return e.Name() == name }) {
		t.Errorf("the folder holds %v, want %v", entries, want)
	}
}

func replaceNamed(path string) (*File, error) {
	f, err := createNamed(path)
	if err == nil {
		f.replace = true
	}
	return f, err
}

func TestCreateKeepsAFileThatAppearsMeanwhile(t *testing.T) {
	for _, create := range []func(string) (*File, error){Create, createNamed} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		f, err := create(path)
		must(t, err)
		must(t, os.WriteFile(path, []byte("theirs"), 0o600))
		if err := f.Commit(); !errors.Is(err, fs.ErrExist) {
			t.Errorf("Commit gave %v", err)
		}
		f.Discard()
		if got, _ := os.ReadFile(path); string(got) != "theirs" {
			t.Errorf("the file holds %q", got)
		}
		holds(t, dir, "out")
	}
}

func TestOnlyCommitReplaces(t *testing.T) {
	for _, create := range []func(string) (*File, error){Replace, replaceNamed} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		must(t, os.WriteFile(path, []byte("old"), 0o600))
		for _, want := range []string{"old", "new"} {
			f, err := create(path)
			must(t, err)
			_, err = f.Write([]byte("new"))
			if must(t, err); want == "new" {
				must(t, f.Commit())
			}
			f.Discard()
			if got, _ := os.ReadFile(path); string(got) != want {
				t.Errorf("the file holds %q, want %q", got, want)
			}
			holds(t, dir, "out")
		}
	}
}

func TestAFolderNeverReplaces(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "model")
	must(t, CheckFolder(path))
	holds(t, dir)
	must(t, WriteFolder(path, map[string][]byte{"a": nil}))
	if CheckFolder(path) == nil || WriteFolder(path, map[string][]byte{"b": nil}) == nil {
		t.Error("a folder that exists was accepted")
	}
	holds(t, dir, "model")
	holds(t, path, "a")
}
