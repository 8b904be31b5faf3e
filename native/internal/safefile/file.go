package safefile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// A File takes its path when it is committed.
type File struct {
	// pending has no temporary path while the file has no name.
	pending
	file    *os.File
	replace bool
	// Private keeps the file owner-only, even if the one that it replaces was not.
	Private bool
}

// Create starts a new file. Its Commit fails with fs.ErrExist if anything has
// the path by then. The caller should defer Discard.
func Create(path string) (*File, error) {
	if file := createNameless(filepath.Dir(path)); file != nil {
		return &File{pending: pending{final: path}, file: file}, nil
	}
	return createNamed(path)
}

// Replace starts a file that takes the place, the owner and the mode of the one
// at path, if there is one. The caller should defer Discard.
func Replace(path string) (*File, error) {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	f, err := Create(path)
	if err == nil {
		f.replace = true
	}
	return f, err
}

// CreateTemp makes an owner-only file in dir. It can be removed while it is open.
func CreateTemp(dir string) (*os.File, error) { return createPrivate(temporaryPath(dir)) }

func createNamed(path string) (*File, error) {
	f := &File{}
	var err error
	f.pending, err = begin(path, func(dir string) (string, error) {
		if f.file, err = CreateTemp(dir); err != nil {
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
	if f.temporary == "" {
		named, err := begin(f.final, func(dir string) (string, error) { return giveName(f.file, dir) })
		if err != nil {
			return err
		}
		f.pending = named
	}
	move := renameUnlessExists
	if f.replace {
		move = os.Rename
		// This follows the naming, since Linux may refuse to link another user's file.
		if err := f.copyPermissions(); err != nil {
			return describe(f.final, err)
		}
	}
	if err := f.file.Close(); err != nil {
		return describe(f.final, err)
	}
	return f.commit(move)
}

// copyPermissions gives the file the owner and mode of the one that it replaces.
// If the group cannot be kept, the new group is given no access.
func (f *File) copyPermissions() error {
	old, err := os.Lstat(f.final)
	if err != nil || !old.Mode().IsRegular() {
		return nil //nolint:nilerr // there is no file to copy them from
	}
	mode := old.Mode().Perm()
	switch keptGroup := copyOwner(f.file, old); {
	case f.Private:
		mode &= 0o700
	case keptGroup:
		copyAccessList(f.file, f.final)
	default:
		mode &^= 0o070
	}
	if now, err := f.file.Stat(); err == nil && now.Mode().Perm() == mode {
		return nil // some file systems have one mode for all, and refuse any chmod
	}
	return f.file.Chmod(mode)
}

// renameUnlessExists is os.Rename, but fails if anything has the new path, even
// something that another program is making at this moment.
func renameUnlessExists(from, to string) error {
	switch err := os.Link(from, to); {
	case err == nil:
		return os.Remove(from)
	case errors.Is(err, fs.ErrExist):
		return err
	}
	// The file system has no hard links, so claim the path with an empty file.
	claim, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_ = claim.Close()
	if err = os.Rename(from, to); err != nil {
		_ = os.Remove(to)
	}
	return err
}

// Discard removes the file, unless it has been committed.
func (f *File) Discard() {
	_ = f.file.Close()
	f.discard()
}

// WriteFile puts data at path, making its folder if need be. start is Create or Replace.
func WriteFile(path string, data []byte, start func(path string) (*File, error)) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	f, err := start(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if _, err := f.Write(data); err != nil {
		return err
	}
	return f.Commit()
}
