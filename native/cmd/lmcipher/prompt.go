package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

// confirm asks a question on standard error, and reports whether the line typed in reply is a yes.
func confirm(question string) bool {
	fmt.Fprintf(os.Stderr, "lmcipher: %s [y/N] ", question)
	endLine := func() { fmt.Fprintln(os.Stderr) }
	defer screen.hold(endLine)()
	// A terminal gives a line at a time, so the buffer takes none of what is typed next.
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil {
		endLine()
		return false
	}
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}

// askPassphrase prompts on the terminal itself, which leaves the standard streams to the data.
func askPassphrase(prompt string) (string, error) {
	inPath, outPath := "/dev/tty", "/dev/tty"
	if runtime.GOOS == "windows" {
		inPath, outPath = "CONIN$", "CONOUT$"
	}
	in, err := os.OpenFile(inPath, os.O_RDWR, 0)
	if err != nil {
		return "", errors.New("there is no terminal to ask for a passphrase on; use a key file with -k")
	}
	defer in.Close()
	out, err := os.OpenFile(outPath, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	defer out.Close()

	fd := int(in.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	defer forbidSuspend()()
	endLine := func() { _, _ = fmt.Fprintln(out) }
	defer screen.hold(func() { _ = term.Restore(fd, state); endLine() })()
	_, _ = fmt.Fprint(out, prompt)
	answer, err := readUnechoed(in)
	endLine()
	if errors.Is(err, io.EOF) {
		return "", errors.New("no passphrase was given")
	} else if err != nil {
		return "", fmt.Errorf("reading the passphrase: %w", err)
	}
	return answer, nil
}
