package console

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// openTerminal returns both ends of a pseudo-terminal.
func openTerminal(t *testing.T) (user, program *os.File) {
	t.Helper()
	check := func(err error) {
		if err != nil {
			t.Fatal(err)
		}
	}
	user, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	t.Cleanup(func() { _ = user.Close() })
	check(unix.IoctlSetPointerInt(int(user.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(user.Fd()), unix.TIOCGPTN)
	check(err)
	program, err = os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|unix.O_NOCTTY, 0)
	check(err)
	return user, program
}

func TestPastedKeyIsNotShown(t *testing.T) {
	defer func(stderr *os.File) { os.Stderr = stderr }(os.Stderr)
	for _, pasted := range []string{"# comment\nSECRET\n\nSECRET\n", "SECRET"} {
		user, program := openTerminal(t)
		os.Stderr = program
		shown := make(chan []byte)
		go func() {
			screen := bufio.NewReader(user)
			_, _ = screen.ReadString(':') // the prompt
			_, _ = user.WriteString(pasted + "\x04")
			rest, _ := io.ReadAll(screen)
			shown <- rest
		}()
		got, err := AskKeyFile(program)
		if got != pasted || err != nil || echoIsOff(program) {
			t.Errorf("got %q, %v; echo is left off: %v", got, err, echoIsOff(program))
		}
		_ = program.Close()
		if text := string(<-shown); strings.Contains(text, "SECRET") {
			t.Errorf("the terminal showed %q", text)
		}
	}
}
