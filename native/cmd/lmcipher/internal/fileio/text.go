package fileio

import (
	"fmt"
	"io"

	"lmcipher/shared/text"
)

// ReadText returns the whole of the file in args, or of standard input.
func ReadText(args []string, limit int) (string, error) {
	in, err := OpenInput(args)
	if err != nil {
		return "", err
	}
	return in.Text(limit)
}

// Text returns the whole input, which may have up to limit bytes, and closes it.
func (in *Input) Text(limit int) (string, error) {
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("the input is past the limit of %d MiB", limit>>20)
	}
	return text.Decode(data)
}
