package safefile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// A Folder is filled a file at a time, and takes its place when it is committed.
// It and all that it holds are owner-only.
type Folder struct {
	pending
	// entries, if not nil, are the names to replace in the folder at the final path.
	entries []string
	// flush has each file reach the disk as it is written, which is slow for thousands.
	flush bool
}

// CreateFolder starts a new folder. It never replaces one. The caller should defer Discard.
func CreateFolder(path string) (*Folder, error) {
	path = filepath.Clean(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return nil, describe(path, cmp.Or(err, fs.ErrExist))
	}
	p, err := begin(path, createTempFolder)
	return &Folder{pending: p}, err
}

// ReplaceEntries starts new contents for the given entries of a folder that exists.
// Commit removes any of them that was not written, and leaves all other entries
// alone. The caller should defer Discard.
func ReplaceEntries(dir string, entries []string) (*Folder, error) {
	p, err := begin(dir, func(string) (string, error) { return createTempFolder(dir) })
	return &Folder{pending: p, entries: entries}, err
}

func createTempFolder(dir string) (string, error) {
	path := temporaryPath(dir)
	return path, mkdirPrivate(path)
}

// Write adds a file, whose name may have slashes.
func (f *Folder) Write(name string, data []byte) error {
	// Abandon must not run between the making of a subfolder and of its file.
	unfinished.Lock()
	defer unfinished.Unlock()
	path := f.temporary
	for part := range strings.SplitSeq(filepath.ToSlash(name), "/") {
		if err := mkdirPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
			return describe(f.final, err)
		}
		path = filepath.Join(path, part)
	}
	file, err := createPrivate(path)
	if err != nil {
		return describe(f.final, err)
	}
	if _, err = file.Write(data); err == nil && f.flush {
		err = file.Sync()
	}
	return describe(f.final, cmp.Or(err, file.Close()))
}

// Commit puts what was written in place.
func (f *Folder) Commit() error {
	if f.entries == nil {
		return f.commit(moveFolder)
	}
	return f.commit(func(from, to string) error {
		for _, name := range f.entries {
			if err := os.RemoveAll(filepath.Join(to, name)); err != nil {
				return err
			}
			if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
		return os.Remove(from)
	})
}

// Discard removes what was written, unless it has been committed.
func (f *Folder) Discard() { f.discard() }

// CheckFolder reports why WriteFolder would fail, as far as that can be known
// before the work of making the files.
func CheckFolder(path string) error {
	f, err := CreateFolder(path)
	if err == nil {
		f.Discard()
	}
	return err
}

// WriteFolder makes a new folder that holds the given files, flushed to the disk.
// It never replaces one.
func WriteFolder(path string, files map[string][]byte) error {
	f, err := CreateFolder(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	f.flush = true
	for name, data := range files {
		if err := f.Write(name, data); err != nil {
			return err
		}
	}
	return f.Commit()
}

// ReplaceFiles puts the given files in a folder that exists, each as Replace
// does, and leaves its other files alone. All are written before any takes its place.
func ReplaceFiles(dir string, files map[string][]byte) error {
	var written []*File
	for name, data := range files {
		f, err := Replace(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		defer f.Discard()
		if _, err := f.Write(data); err != nil {
			return err
		}
		written = append(written, f)
	}
	for _, f := range written {
		if err := f.Commit(); err != nil {
			return err
		}
	}
	return nil
}
