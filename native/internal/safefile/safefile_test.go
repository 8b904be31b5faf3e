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

func TestAFolderKeepsAFileThatAppearsMeanwhile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "model")
	f, err := CreateFolder(path)
	must(t, err)
	defer f.Discard()
	must(t, os.WriteFile(path, []byte("theirs"), 0o600))
	err = f.Commit()
	if got, _ := os.ReadFile(path); err == nil || string(got) != "theirs" {
		t.Errorf("Commit gave %v, and the file holds %q", err, got)
	}
}

func isPrivate(t *testing.T, path string) bool {
	t.Helper()
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	return IsPrivate(file)
}

// createShared makes a file that others can read: by its mode, or on Windows by its folder's access list.
func createShared(t *testing.T) *os.File {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "shared"))
	must(t, err)
	if must(t, file.Chmod(0o644)); isPrivate(t, file.Name()) {
		t.Fatal("a shared file passes for private")
	}
	return file
}

func TestWhatIsNewIsPrivate(t *testing.T) {
	file, folder := filepath.Join(t.TempDir(), "file"), filepath.Join(t.TempDir(), "folder")
	must(t, WriteFile(file, nil, Create))
	must(t, WriteFolder(folder, nil))
	if !isPrivate(t, file) || !isPrivate(t, folder) {
		t.Errorf("private: the file %v, the folder %v", isPrivate(t, file), isPrivate(t, folder))
	}
}

func TestAReplacementIsSharedAsBeforeUnlessPrivate(t *testing.T) {
	for _, private := range []bool{false, true} {
		old := createShared(t)
		must(t, old.Close())
		f, err := Replace(old.Name())
		must(t, err)
		f.Private = private
		if must(t, f.Commit()); isPrivate(t, old.Name()) != private {
			t.Errorf("private should be %v", private)
		}
	}
}

func TestMakePrivate(t *testing.T) {
	file := createShared(t)
	must(t, errors.Join(MakePrivate(file), file.Close()))
	if !isPrivate(t, file.Name()) {
		t.Error("it is still shared")
	}
}

func TestAbandonRemovesAFileThatIsOpen(t *testing.T) {
	dir := t.TempDir()
	f, err := createNamed(filepath.Join(dir, "out"))
	must(t, err)
	Abandon()
	unfinished.Unlock()
	must(t, f.file.Close()) // as the program's exit would
	holds(t, dir)
}
