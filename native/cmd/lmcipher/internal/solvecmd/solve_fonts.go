package solvecmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/decipher"
)

// maxKeySize is the size of the largest file for --key, in bytes.
const maxKeySize = 1 << 20

// readKey reads the file of --key, if there is one.
func (s *solveFlags) readKey() (err error) {
	if s.keyFile == "" {
		return nil
	}
	if s.FontKey, err = fileio.ReadText([]string{s.keyFile}, maxKeySize); err == nil && s.FontKey == "" {
		err = errors.New("the file is empty")
	}
	if err != nil {
		return fmt.Errorf("--key: %w", err)
	}
	return nil
}

// writeKey writes the file of --save-key.
func writeKey(out fileio.Output, r *decipher.Result) error {
	if r.FontKey == "" {
		return errors.New("--save-key is for garbled text, and this was not read as such; --cipher charcode insists on that")
	}
	if _, err := io.WriteString(out, r.FontKey); err != nil {
		return err
	}
	return out.Commit()
}

// fontRemarks is all that is said of a repaired text. Of each font's key it shows only the guesses.
func fontRemarks(r *decipher.Result) string {
	lines := ruleLine(r.Rule) + guesses(r.Key, r.Unsure)
	for _, stretch := range r.Stretches {
		if stretch.Key != nil {
			lines += labelled("key", "from line %d: %s", stretch.Line, stretch.Rule) + guesses(stretch.Key, stretch.Unsure)
		}
	}
	return lines + readLine(r) + noteLines(r)
}

// guesses lists the characters of the unsure symbols, which may themselves be unfit to print.
func guesses(key map[string]string, unsure []string) string {
	if len(unsure) == 0 {
		return ""
	}
	var texts []string
	for _, symbol := range unsure {
		texts = append(texts, strings.ReplaceAll(cmp.Or(key[symbol], "\uFFFD"), " ", "space"))
	}
	return labelled("unsure", "%s", strings.Join(texts, " "))
}
