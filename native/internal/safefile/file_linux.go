package safefile

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// createNameless returns a file in dir that goes when the process does, or nil
// if the file system has no such files, or there is no /proc to name one through.
func createNameless(dir string) *os.File {
	file, err := os.OpenFile(dir, os.O_WRONLY|unix.O_TMPFILE, 0o600)
	if err != nil {
		return nil
	}
	if _, err := os.Stat(procPath(file)); err != nil {
		_ = file.Close()
		return nil
	}
	return file
}

// giveName links a file from createNameless into dir, under a temporary name.
func giveName(file *os.File, dir string) (string, error) {
	path := temporaryPath(dir)
	return path, unix.Linkat(unix.AT_FDCWD, procPath(file), unix.AT_FDCWD, path, unix.AT_SYMLINK_FOLLOW)
}

func procPath(file *os.File) string { return fmt.Sprint("/proc/self/fd/", file.Fd()) }

// copyAccessList gives file the access control list of the one at path, or none
// if that has none. The mode of a file with a list shows its mask as the group's
// rights, so the mode alone could let in the group, or those whom the folder's
// default list names.
func copyAccessList(file *os.File, path string) {
	const name, maxAttributeBytes = "system.posix_acl_access", 64 << 10
	list := make([]byte, maxAttributeBytes)
	if n, err := unix.Getxattr(path, name, list); err == nil {
		_ = unix.Fsetxattr(int(file.Fd()), name, list[:n], 0)
	} else {
		_ = unix.Fremovexattr(int(file.Fd()), name)
	}
}
