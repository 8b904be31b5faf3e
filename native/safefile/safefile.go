// Package safefile writes files and folders that appear whole or not at all.
// Each is built owner-only under a temporary name beside its destination, and
// renamed by Commit.
package safefile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

const temporaryName = ".lmcipher-*.tmp"

// unfinished holds the temporary paths that Abandon must remove.
var unfinished = struct {
	sync.Mutex
	paths map[string]bool
}{paths: map[string]bool{}}

// Abandon removes all unfinished output, for a program that is about to exit.
// Every later call into the package blocks.
func Abandon() {
	unfinished.Lock()
	for path := range unfinished.paths {
		_ = os.RemoveAll(path)
	}
}

type pending struct{ temporary, final string }

func begin(final string, create func(dir string) (string, error)) (pending, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	temporary, err := create(filepath.Dir(final))
	if err != nil {
		return pending{}, describe(final, err)
	}
	unfinished.paths[temporary] = true
	return pending{temporary, final}, nil
}

func (p pending) commit() error {
	unfinished.Lock()
	defer unfinished.Unlock()
	if err := os.Rename(p.temporary, p.final); err != nil {
		return describe(p.final, err)
	}
	delete(unfinished.paths, p.temporary)
	return nil
}

func (p pending) discard() {
	unfinished.Lock()
	defer unfinished.Unlock()
	if unfinished.paths[p.temporary] {
		_ = os.RemoveAll(p.temporary)
		delete(unfinished.paths, p.temporary)
	}
}

// describe names the destination in err, in place of the temporary path.
func describe(final string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return fmt.Errorf("cannot write %s: %w", final, err)
}

// A File replaces whatever is at its path when it is committed.
type File struct {
	pending
	file *os.File
}

// Create starts a file. The caller should defer Discard.
func Create(path string) (*File, error) {
	f := &File{}
	var err error
	f.pending, err = begin(path, func(dir string) (string, error) {
		if f.file, err = os.CreateTemp(dir, temporaryName); err != nil {
			return "", err
		}
		return f.file.Name(), nil
	})
	if err != nil {
		return nil, err
	}
	return f, nil
}

func (f *File) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	return n, describe(f.final, err)
}

// Commit flushes the file to the disk and puts it in place.
func (f *File) Commit() error {
	if err := f.file.Sync(); err != nil {
		return describe(f.final, err)
	}
	if err := f.file.Close(); err != nil {
		return describe(f.final, err)
	}
	return f.commit()
}

// Discard removes the file, unless it has been committed.
func (f *File) Discard() {
	_ = f.file.Close()
	f.discard()
}

// Write puts content at path, making its folder if need be. If check is not nil
// it is called once all has been read, and can still refuse.
func Write(path string, content io.Reader, check func() error) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err = io.Copy(f, content); err == nil && check != nil {
		err = check()
	}
	if err != nil {
		return err
	}
	return f.Commit()
}

// A Folder is a new folder. It never replaces one.
type Folder struct{ pending }

// CreateFolder starts a folder. The caller should defer Discard.
func CreateFolder(path string) (*Folder, error) {
	path = filepath.Clean(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		if err == nil {
			err = fs.ErrExist
		}
		return nil, describe(path, err)
	}
	p, err := begin(path, func(dir string) (string, error) { return os.MkdirTemp(dir, temporaryName) })
	if err != nil {
		return nil, err
	}
	return &Folder{p}, nil
}

// Path is where to write the folder's files until Commit.
func (f *Folder) Path() string { return f.temporary }

// Commit puts the folder in place.
func (f *Folder) Commit() error { return f.commit() }

// Discard removes the folder, unless it has been committed.
func (f *Folder) Discard() { f.discard() }
