package safefile

import (
	"cmp"
	"io/fs"
	"os"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Windows ignores a mode such as 0600, and gives a new file the access list of its
// folder. So an owner-only file is created with a list of its own.

// ownerOnly lets in this user and the system alone. P shuts out the folder's list,
// and OICI passes this one on to what a folder holds.
func ownerOnly() (*windows.SECURITY_DESCRIPTOR, error) {
	user, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return nil, err
	}
	return windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + user.User.Sid.String() + ")")
}

// createOwnerOnly has create make a file or folder at path.
func createOwnerOnly(path string, create func(*uint16, *windows.SecurityAttributes) error) error {
	name, nameErr := windows.UTF16PtrFromString(path)
	descriptor, err := ownerOnly()
	if err = cmp.Or(nameErr, err); err == nil {
		err = create(name, &windows.SecurityAttributes{Length: uint32(unsafe.Sizeof(windows.SecurityAttributes{})), SecurityDescriptor: descriptor})
	}
	if err != nil {
		return &fs.PathError{Op: "create", Path: path, Err: err}
	}
	return nil
}

// createPrivate also lets the file be removed while it is open, which os.OpenFile does not.
func createPrivate(path string) (file *os.File, err error) {
	err = createOwnerOnly(path, func(name *uint16, security *windows.SecurityAttributes) error {
		handle, err := windows.CreateFile(name, windows.GENERIC_READ|windows.GENERIC_WRITE, windows.FILE_SHARE_READ|windows.FILE_SHARE_DELETE,
			security, windows.CREATE_NEW, windows.FILE_ATTRIBUTE_NORMAL, 0)
		if err == nil {
			file = os.NewFile(uintptr(handle), path)
		}
		return err
	})
	return file, err
}

func mkdirPrivate(path string) error { return createOwnerOnly(path, windows.CreateDirectory) }

// moveFolder moves a folder onto neither a file nor another folder. os.Rename would replace a file.
func moveFolder(from, to string) error {
	source, sourceErr := windows.UTF16PtrFromString(from)
	target, targetErr := windows.UTF16PtrFromString(to)
	if err := cmp.Or(sourceErr, targetErr); err != nil {
		return err
	}
	return windows.MoveFile(source, target)
}

// IsPrivate reports whether an open file or folder is owner-only.
func IsPrivate(file *os.File) bool {
	user, userErr := windows.GetCurrentProcessToken().GetTokenUser()
	descriptor, err := windows.GetSecurityInfo(windows.Handle(file.Fd()), windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
	if userErr != nil || err != nil || descriptor == nil {
		return false
	}
	list, _, err := descriptor.DACL()
	if err != nil || list == nil { // no list lets everyone in
		return false
	}
	for i := range uint32(list.AceCount) {
		var entry *windows.ACCESS_ALLOWED_ACE
		if windows.GetAce(list, i, &entry) != nil {
			return false
		}
		who := (*windows.SID)(unsafe.Pointer(&entry.SidStart))
		if entry.Header.AceType != windows.ACCESS_DENIED_ACE_TYPE && !who.Equals(user.User.Sid) && !who.IsWellKnown(windows.WinLocalSystemSid) {
			return false
		}
	}
	return true
}

// MakePrivate makes an open file owner-only, unless its disk has no access lists.
func MakePrivate(file *os.File) error {
	handle := windows.Handle(file.Fd())
	var features uint32
	if windows.GetVolumeInformationByHandle(handle, nil, 0, nil, nil, &features, nil, 0) == nil && features&windows.FILE_PERSISTENT_ACLS == 0 {
		return nil
	}
	// A handle from the shell has no right to change the list, so this goes by the path.
	path := make([]uint16, windows.MAX_LONG_PATH)
	_, pathErr := windows.GetFinalPathNameByHandle(handle, &path[0], uint32(len(path)), 0)
	descriptor, err := ownerOnly()
	if err = cmp.Or(pathErr, err); err == nil {
		err = setAccessList(windows.UTF16ToString(path), descriptor)
	}
	if err != nil {
		return &fs.PathError{Op: "make private", Path: file.Name(), Err: err}
	}
	return nil
}

// copyAccessList gives file the access list of the one at path. If it cannot, file stays owner-only.
// So it does if we may not delete the one at path: the rename will then fail, and with that list
// file could not be removed, and would be left for others to read.
func copyAccessList(file *os.File, path string) {
	_ = withHandle(path, windows.READ_CONTROL|windows.DELETE, func(old windows.Handle) error {
		descriptor, err := windows.GetSecurityInfo(old, windows.SE_FILE_OBJECT, windows.DACL_SECURITY_INFORMATION)
		if descriptor == nil {
			return err
		}
		return setAccessList(file.Name(), descriptor)
	})
}

// setAccessList sets the list exactly as it is given. SetNamedSecurityInfo would also work
// out inherited entries, which one file does not need, and under Wine always adds the folder's.
func setAccessList(path string, descriptor *windows.SECURITY_DESCRIPTOR) error {
	return withHandle(path, windows.READ_CONTROL|windows.WRITE_DAC, func(handle windows.Handle) error {
		return windows.SetKernelObjectSecurity(handle, windows.DACL_SECURITY_INFORMATION, descriptor)
	})
}

// withHandle opens the file at path with some access rights, for the duration of use.
func withHandle(path string, access uint32, use func(windows.Handle) error) error {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return err
	}
	const shareAll = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(name, access, shareAll, nil, windows.OPEN_EXISTING, 0, 0)
	if err != nil {
		return err
	}
	return cmp.Or(use(handle), windows.CloseHandle(handle))
}
