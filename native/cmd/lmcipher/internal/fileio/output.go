package fileio

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/internal/safefile"
)

// An Output is where a command's data goes. The caller defers Discard, and
// calls Commit on success.
type Output interface {
	io.Writer
	Commit() error
	Discard()
}

// stream is an output that cannot be taken back: a pipe, a device or standard output.
type stream struct{ *os.File }

func (s stream) Commit() error { return nil }
func (s stream) Discard()      {}

// ToTerminal reports whether data would go to the screen by default. With "-o -"
// the user has chosen that, so it is then false.
func ToTerminal(path string) bool { return path == "" && console.IsTerminal(os.Stdout) }

// A newFile is an output whose path was free when the work began.
type newFile struct{ *safefile.File }

func (f newFile) Commit() error {
	err := f.File.Commit()
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: it appeared during the work, and is kept; use --force to replace it", err)
	}
	return err
}

// ForceFlag is --force, which every command that names an output has.
type ForceFlag struct{ force bool }

// RegisterForce adds the flag to cmd.
func (f *ForceFlag) RegisterForce(cmd *cobra.Command) {
	cmd.Flags().BoolVarP(&f.force, "force", "f", false, "replace an output that already exists")
}

// MayReplace returns nil if the user lets the existing path be replaced. As gzip
// does, it asks only if standard input is a terminal: at the end of a pipeline
// the user cannot yet know whether the commands before this one will succeed.
func (f *ForceFlag) MayReplace(path string) error {
	if f.force {
		return nil
	}
	if !console.IsTerminal(os.Stdin) || !console.IsTerminal(os.Stderr) {
		return fmt.Errorf("%s already exists; use --force to replace it", path)
	}
	if !console.Confirm(path + " already exists; replace it?") {
		return fmt.Errorf("%s already exists, and was not replaced", path)
	}
	return nil
}

// OpenOutput starts the output that an option names, or for "" or "-" standard
// output. Not even --force lets it destroy the key file in use or an input.
func (f *ForceFlag) OpenOutput(path, keyFile string, inputs ...string) (Output, error) {
	name := path
	existing, err := os.Stat(path)
	if path == "" || path == "-" {
		name = "standard output"
		existing, _ = os.Stdout.Stat()
		if existing == nil {
			return stream{os.Stdout}, nil
		}
	} else if errors.Is(err, fs.ErrNotExist) {
		return f.createFile(path)
	} else if err != nil {
		return nil, err
	}

	regular := existing.Mode().IsRegular()
	isOutput := func(input string) bool { return regular && SameFile(existing, StatInput(input)) }
	switch {
	case isOutput(keyFile):
		return nil, cmp.Or(emptiedByShell(keyFile), fmt.Errorf("%s holds a key that is in use, and will not be written over", name))
	case slices.ContainsFunc(inputs, isOutput):
		return nil, errAlsoInput(name)
	}
	for _, standard := range []*os.File{os.Stdout, os.Stderr} {
		if info, _ := standard.Stat(); SameFile(existing, info) {
			return stream{standard}, nil
		}
	}
	if regular && filepath.Dir(path) != "/dev/fd" {
		return f.createFile(path)
	}
	// It is a device, a pipe, or a file that the shell has opened. A folder is refused here.
	flags := os.O_WRONLY
	if regular {
		flags |= os.O_APPEND
	}
	file, err := os.OpenFile(path, flags, 0)
	return stream{file}, err
}

// CheckNotInput returns an error if writing the file at path would destroy one of the inputs.
func CheckNotInput(path string, inputs []string) error {
	existing, _ := os.Stat(path)
	if slices.ContainsFunc(inputs, func(input string) bool { return SameFile(existing, StatInput(input)) }) {
		return errAlsoInput(path)
	}
	return nil
}

func errAlsoInput(name string) error {
	return fmt.Errorf("%s is also the input, and will not be written over", name)
}

func (f *ForceFlag) createFile(path string) (Output, error) {
	if _, err := os.Lstat(path); err != nil && !f.force {
		file, err := safefile.Create(path)
		return newFile{file}, err
	}
	if err := f.MayReplace(path); err != nil {
		return nil, err
	}
	return safefile.Replace(path)
}

// BesideProgress returns a writer to out whose data the bar will not garble.
func BesideProgress(out Output, bar *console.Progress) io.Writer {
	switch out.(type) {
	case newFile, *safefile.File:
		return out
	}
	return bar.Around(out)
}

// KeepPrivate makes a file that out writes readable by its owner alone, even one
// that the shell opened with > or that takes the place of a readable one.
func KeepPrivate(out Output) error {
	switch out := out.(type) {
	case *safefile.File:
		out.Private = true
	case stream:
		if info, err := out.Stat(); err == nil && info.Mode().IsRegular() && !safefile.IsPrivate(out.File) {
			return safefile.MakePrivate(out.File)
		}
	}
	return nil
}

// WriteJSON writes value as one line.
func WriteJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
