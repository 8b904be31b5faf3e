package safefile

import (
	"io"
	"os"
	"path/filepath"
)

// A File replaces whatever is at its path when it is committed.
type File struct {
	// pending has no temporary path while the file has no name.
	pending
	file *os.File
}

// Create starts a file. The caller should defer Discard.
func Create(path string) (*File, error) {
	if file := createNameless(filepath.Dir(path)); file != nil {
		return &File{pending{final: path}, file}, nil
	}
	return createNamed(path)
}

func createNamed(path string) (*File, error) {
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
	if f.temporary == "" { // a link cannot replace a file, and a rename can
		named, err := begin(f.final, func(dir string) (string, error) { return giveName(f.file, dir) })
		if err != nil {
			return err
		}
		f.pending = named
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
