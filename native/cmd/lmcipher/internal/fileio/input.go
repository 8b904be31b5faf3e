// Package fileio opens the commands' inputs and outputs, and keeps an output
// from replacing a file unasked.
package fileio

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"lmcipher/native/cmd/lmcipher/internal/console"
)

// An Input is the file named on the command line, or standard input.
type Input struct {
	io.Reader
	// Path is "-" for standard input.
	Path string
	file *os.File
	info fs.FileInfo
	// Size is in bytes, or -1 if it is not known.
	Size, BytesRead int64
}

// OpenInput opens the file that is a command's only argument, or standard input.
func OpenInput(args []string) (*Input, error) {
	path, file := "-", os.Stdin
	var err error
	if len(args) > 0 && args[0] != "-" {
		path = args[0]
		if file, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	if err := emptiedByShell(path); err != nil {
		return nil, err
	}
	in := &Input{Reader: file, Path: path, file: file, Size: -1}
	if in.info, err = file.Stat(); err != nil {
		return nil, err
	}
	if in.info.IsDir() {
		return nil, fmt.Errorf("%s is a folder, not a file", file.Name())
	}
	if in.info.Mode().IsRegular() && in.info.Size() > 0 {
		in.Size = in.info.Size()
	}
	if console.IsTerminal(file) {
		in.Reader = console.ReadTyped(file)
	}
	return in, nil
}

// StatInput describes the file at path, or for "-" standard input. It returns nil if there is none.
func StatInput(path string) (info fs.FileInfo) {
	if path == "-" {
		info, _ = os.Stdin.Stat()
	} else {
		info, _ = os.Stat(path)
	}
	return info
}

// emptiedByShell explains "lmcipher encrypt FILE > FILE", which no program can prevent.
func emptiedByShell(path string) error {
	stdout, _ := os.Stdout.Stat()
	if info := StatInput(path); !SameFile(info, stdout) || !info.Mode().IsRegular() || info.Size() > 0 {
		return nil
	}
	if path == "-" {
		path = "the input file"
	}
	return fmt.Errorf("the shell emptied %s before lmcipher started, because > names it as the output too; what it held is lost unless you have a copy", path)
}

func (in *Input) Read(p []byte) (int, error) {
	n, err := in.Reader.Read(p)
	in.BytesRead += int64(n)
	if errors.Is(err, io.EOF) && !in.info.Mode().IsRegular() {
		console.AwaitPendingSignal()
	}
	return n, err
}

// HideTyping keeps a key that is typed or pasted off the screen, if the input is a terminal.
func (in *Input) HideTyping() error {
	if !console.IsTerminal(in.file) {
		return nil
	}
	typed, err := console.AskKeyFile(in.file)
	in.Reader = strings.NewReader(typed)
	return err
}

// Close closes the file.
func (in *Input) Close() error { return in.file.Close() }

// Piped reports whether another program may be writing the input.
func (in *Input) Piped() bool { return !in.info.Mode().IsRegular() && !console.IsTerminal(in.file) }

// Await waits for the input's first byte, or its end.
func (in *Input) Await() error {
	buffered := bufio.NewReader(in.Reader)
	in.Reader = buffered
	_, err := buffered.Peek(1)
	if errors.Is(err, io.EOF) {
		console.AwaitPendingSignal()
		return nil
	}
	return err
}
