// Package console is the command's dealings with the terminal: notices, prompts,
// progress bars and signals.
package console

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Notice tells the user something, on standard error.
func Notice(text string) { fmt.Fprintln(os.Stderr, "lmcipher:", text) }

// OneLine returns an error's text without line breaks.
func OneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

// IsTerminal reports whether f is a terminal.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// screen remembers how to undo what a prompt or a bar is doing to the terminal.
var screen terminalState

type terminalState struct {
	mu   sync.Mutex
	undo func()
}

// hold makes undo what restore will call, until the returned function is called.
func (t *terminalState) hold(undo func()) (release func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	previous := t.undo
	t.undo = undo
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.undo = previous
	}
}

// restore undoes it just before the program exits. It keeps the lock, so that nothing draws again.
func (t *terminalState) restore() {
	t.mu.Lock()
	if t.undo != nil {
		t.undo()
	}
}
