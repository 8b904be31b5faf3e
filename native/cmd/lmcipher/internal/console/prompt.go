package console

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strings"

	"golang.org/x/term"
)

// Confirm asks a question on standard error, and reports whether the line typed in reply is a yes.
func Confirm(question string) bool {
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

// AskPassphrase prompts on the terminal itself, which leaves the standard streams to the data.
func AskPassphrase(prompt string) (string, error) {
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

	restore, err := promptUnechoed(in, out, prompt)
	if err != nil {
		return "", err
	}
	defer restore()
	answer, err := readSecretLine(in)
	if errors.Is(err, io.EOF) {
		return "", errors.New("no passphrase was given")
	} else if err != nil {
		return "", fmt.Errorf("reading the passphrase: %w", err)
	}
	return answer, nil
}

// AskKeyFile reads what is typed or pasted on a terminal, without showing it. It
// reads up to Ctrl-D, since any lines that it left would go to the shell.
func AskKeyFile(terminal *os.File) (string, error) {
	restore, err := promptUnechoed(terminal, os.Stderr, "Key (not shown; end with "+endOfInputKey()+"): ")
	if err != nil {
		return "", err
	}
	defer restore()
	var lines []string
	for err == nil {
		var line string
		line, err = readSecretLine(terminal)
		lines = append(lines, line)
	}
	if !errors.Is(err, io.EOF) {
		return "", err
	}
	return strings.Join(lines, "\n"), nil
}

// promptUnechoed shows a prompt, and hides what is typed until restore is called or a signal comes.
func promptUnechoed(terminal *os.File, out io.Writer, prompt string) (restore func(), err error) {
	fd := int(terminal.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return nil, err
	}
	undo := func() { _ = term.Restore(fd, state); _, _ = fmt.Fprintln(out) }
	allowSuspend, release := forbidSuspend(), screen.hold(undo)
	restore = func() { undo(); release(); allowSuspend() }
	if err := stopEcho(terminal); err != nil {
		restore()
		return nil, err
	}
	_, _ = fmt.Fprint(out, prompt)
	return restore, nil
}

func endOfInputKey() string {
	if runtime.GOOS == "windows" {
		return "Ctrl-Z and Enter"
	}
	return "Ctrl-D"
}

// terminalLine is the length in bytes at which Linux silently cuts a typed line.
const terminalLine = 4096

// ReadTyped returns a reader that reads a terminal to its end at the first Read, so
// that pasted lines are not taken for a passphrase or mixed with the output.
func ReadTyped(terminal *os.File) io.Reader { return &typedText{file: terminal} }

type typedText struct {
	file *os.File
	text *bytes.Buffer
}

func (t *typedText) Read(p []byte) (int, error) {
	if t.text == nil {
		Notice("reading from the terminal; end with " + endOfInputKey())
		t.text = new(bytes.Buffer)
		if _, err := t.text.ReadFrom(t.file); err != nil {
			return 0, err
		}
		for line := range bytes.Lines(t.text.Bytes()) {
			if len(line) >= terminalLine {
				return 0, errors.New("a line is so long that the terminal may have cut it; use a file or a pipe")
			}
		}
	}
	return t.text.Read(p)
}
