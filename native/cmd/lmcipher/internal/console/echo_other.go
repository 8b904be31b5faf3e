//go:build !(linux || darwin || dragonfly || freebsd || netbsd || openbsd)

package console

import (
	"os"

	"golang.org/x/term"
)

func echoIsOff(*os.File) bool { return false }

// stopEcho has nothing to do, since term.ReadPassword does it.
func stopEcho(*os.File) error { return nil }

func readSecretLine(terminal *os.File) (string, error) {
	line, err := term.ReadPassword(int(terminal.Fd()))
	return string(line), err
}
