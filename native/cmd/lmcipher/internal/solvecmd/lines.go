package solvecmd

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"lmcipher/native/cmd/lmcipher/internal/console"
	"lmcipher/native/cmd/lmcipher/internal/fileio"
	"lmcipher/shared/decipher/puzzle"
	"lmcipher/shared/text"
)

// maxLines is the size of the largest input to --lines, in bytes.
const maxLines = 64 << 20

// A remark is worth telling of a line, but is no failure.
type remark struct {
	error
	// uncertain says that the line's answer may be wrong.
	uncertain bool
}

// eachLine runs do on the lines of input, several at once, and prints one line
// for each, in order: its value as JSON, or its text. A line that fails gives
// an empty line or an "error" object; so does a blank one, which is no failure.
// The worst line decides the error. do's first argument counts from 1.
func eachLine(ctx context.Context, input string, workers int, asJSON bool, do func(int, string) (any, string, error)) error {
	input = strings.TrimRight(text.LineFeeds(input), "\n\t \x1a")
	if input == "" {
		return puzzle.ErrEmpty
	}
	type outcome struct {
		value any
		text  string
		err   error
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	// The queue is long so that one hard line does not idle the other workers.
	queue, slots := make(chan chan outcome, 64*workers), make(chan struct{}, workers)
	go func() {
		defer close(queue)
		number := 0
		for line := range strings.SplitSeq(input, "\n") {
			number++
			done := make(chan outcome, 1)
			slots <- struct{}{}
			if ctx.Err() != nil {
				return
			}
			select {
			case queue <- done:
			case <-ctx.Done():
				return
			}
			go func(number int) {
				value, answer, err := do(number, line)
				<-slots
				done <- outcome{value, answer, err}
			}(number)
		}
	}()

	out := bufio.NewWriter(os.Stdout)
	lines, failed, uncertain := 0, 0, false
	for done := range queue {
		o := <-done
		lines++
		if o.err != nil && !errors.Is(o.err, puzzle.ErrEmpty) {
			var r remark
			if !errors.As(o.err, &r) {
				failed++
			}
			if uncertain = uncertain || r.uncertain; r.error == nil || !asJSON { // JSON holds its remarks
				console.Notice(fmt.Sprintf("line %d: %s", lines, console.OneLine(o.err)))
			}
		}
		if o.value == nil {
			o.value = map[string]string{"error": o.err.Error()}
		}
		if asJSON {
			_ = fileio.WriteJSON(out, o.value) // Flush reports any error
		} else {
			fmt.Fprintln(out, o.text)
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
	if total := strings.Count(input, "\n") + 1; lines < total {
		return fmt.Errorf("interrupted after %d of %d lines", lines, total)
	}
	if failed > 0 {
		return fmt.Errorf("%d of %d lines failed", failed, lines)
	}
	if uncertain {
		return ErrUncertain
	}
	return nil
}
