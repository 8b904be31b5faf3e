package fileio

import (
	"errors"
	"unicode"
	"unicode/utf8"
)

var errBinary = errors.New("the message is not plain text, so it is kept off the terminal; use -o FILE, a pipe, or -o - to insist")

// TextOnly returns an output that refuses bytes that could garble or command a terminal.
func TextOnly(out Output) Output { return &textChecker{Output: out} }

type textChecker struct {
	Output
	partial []byte // the start of a character that the next write should end
}

func (t *textChecker) Write(p []byte) (int, error) {
	text := append(t.partial, p...)
	n := 0
	for n < len(text) && utf8.FullRune(text[n:]) {
		r, size := utf8.DecodeRune(text[n:])
		if r == utf8.RuneError && size == 1 || unicode.IsControl(r) && r != '\n' && r != '\r' && r != '\t' {
			return 0, errBinary
		}
		n += size
	}
	t.partial = text[n:]
	_, err := t.Output.Write(text[:n])
	return len(p), err
}

func (t *textChecker) Commit() error {
	if len(t.partial) > 0 {
		return errBinary
	}
	return t.Output.Commit()
}
