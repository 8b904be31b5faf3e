//go:build !windows

package safefile

import "os"

func createPrivate(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
}

func mkdirPrivate(path string) error { return os.Mkdir(path, 0o700) }

// moveFolder moves a folder onto neither a file nor another folder.
func moveFolder(from, to string) error { return os.Rename(from, to) }

// IsPrivate reports whether an open file or folder is owner-only.
func IsPrivate(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode().Perm()&0o077 == 0
}

// MakePrivate makes an open file owner-only.
func MakePrivate(file *os.File) error { return file.Chmod(0o600) }
