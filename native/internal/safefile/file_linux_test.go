package safefile

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"
)

func TestReplacementGainsNoReaderFromTheFoldersAccessList(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "secret")
	if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chmod(path, 0o640)); err != nil {
		t.Fatal(err)
	}
	// This is "setfacl -d -m u:1234:r" in the kernel's form: a version, then the
	// entries of the owner, that user, the group, the mask and others.
	type entry struct {
		Tag, Rights uint16
		ID          uint32
	}
	list, _ := binary.Append([]byte{2, 0, 0, 0}, binary.LittleEndian, []entry{{1, 7, 0}, {2, 4, 1234}, {4, 4, 0}, {16, 4, 0}, {32, 0, 0}})
	if err := unix.Setxattr(dir, "system.posix_acl_default", list, 0); err != nil {
		t.Skipf("no access lists here: %v", err)
	}
	if err := WriteFile(path, []byte("new"), Replace); err != nil {
		t.Fatal(err)
	}
	if _, err := unix.Getxattr(path, "system.posix_acl_access", nil); !errors.Is(err, unix.ENODATA) {
		t.Errorf("the new file has an access list, and the old had none (%v)", err)
	}
}
