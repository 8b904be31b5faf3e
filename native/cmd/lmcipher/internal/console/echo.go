//go:build linux || darwin || dragonfly || freebsd || netbsd || openbsd

package console

import (
	"bytes"
	"io"
	"os"

	"golang.org/x/sys/unix"
)

func echoIsOff(terminal *os.File) bool {
	state, err := unix.IoctlGetTermios(int(terminal.Fd()), getTermios)
	return err == nil && state.Lflag&unix.ECHO == 0
}

// stopEcho hides what is typed until the terminal's state is restored.
func stopEcho(terminal *os.File) error {
	fd := int(terminal.Fd())
	state, err := unix.IoctlGetTermios(fd, getTermios)
	if err != nil {
		return err
	}
	state.Lflag = state.Lflag&^unix.ECHO | unix.ICANON | unix.ISIG
	state.Iflag |= unix.ICRNL
	return unix.IoctlSetTermios(fd, setTermios, state)
}

// readSecretLine follows stopEcho. At Ctrl-D it returns what was typed and io.EOF,
// whereas term.ReadPassword would never return.
func readSecretLine(terminal *os.File) (string, error) {
	// One read gives one line, or what was typed before Ctrl-D.
	typed := make([]byte, terminalLine)
	n, err := terminal.Read(typed)
	if err != nil {
		return "", err
	}
	typed, whole := bytes.CutSuffix(typed[:n], []byte("\n"))
	if !whole {
		err = io.EOF
	}
	var line []byte
	for _, c := range typed {
		if c == '\b' { // the terminal's erase key is set to another code
			line = line[:max(len(line)-1, 0)]
		} else if c != '\r' {
			line = append(line, c)
		}
	}
	return string(line), err
}
