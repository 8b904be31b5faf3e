package safefile

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// CheckFolder reports why WriteFolder would fail, as far as that can be known
// before the work of making the files.
func CheckFolder(path string) error {
	p, err := beginFolder(path)
	p.discard()
	return err
}

// WriteFolder makes a new folder that holds the given files. It never replaces one.
func WriteFolder(path string, files map[string][]byte) error {
	p, err := beginFolder(path)
	if err != nil {
		return err
	}
	defer p.discard()
	for name, data := range files {
		file, err := os.OpenFile(filepath.Join(p.temporary, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return describe(p.final, err)
		}
		_, err = file.Write(data)
		if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
			return describe(p.final, err)
		}
	}
	return p.commit(os.Rename) // which moves a folder onto neither a file nor another folder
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

func beginFolder(path string) (pending, error) {
	path = filepath.Clean(path)
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return pending{}, describe(path, cmp.Or(err, fs.ErrExist))
	}
	return begin(path, func(dir string) (string, error) { return os.MkdirTemp(dir, temporaryName) })
}
