// Package safefile writes files and folders that appear whole or not at all.
// Each is built owner-only beside its destination, and renamed when it is done.
// Until then a file has a temporary name, or on Linux none at all, so that not
// even a kill or a power cut leaves part of a message behind.
package safefile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
)

// temporaryPath returns a path in dir that no one else will choose.
func temporaryPath(dir string) string { return filepath.Join(dir, ".lmcipher-"+rand.Text()+".tmp") }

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

// A pending file or folder is being built at the temporary path, and is to be moved to the final one.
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

func (p pending) commit(move func(from, to string) error) error {
	unfinished.Lock()
	defer unfinished.Unlock()
	if err := move(p.temporary, p.final); err != nil {
		return describe(p.final, err)
	}
	delete(unfinished.paths, p.temporary)
	// The caller may now delete the original, so the new name must be on the disk.
	// Some systems cannot flush a folder.
	if dir, err := os.Open(filepath.Dir(p.final)); err == nil {
		_, _ = dir.Sync(), dir.Close()
	}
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
