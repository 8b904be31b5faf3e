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
	data, err := in.Bytes(limit)
	if err != nil {
		return "", err
	}
	return text.Decode(data)
}

// Bytes is like Text, but does not decode the input.
func (in *Input) Bytes(limit int) ([]byte, error) {
	defer in.Close()
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	if err != nil {
		return nil, err
	}
	if len(data) > limit {
		return nil, fmt.Errorf("the input is past the limit of %d MiB", limit>>20)
	}
	return data, nil
}
