package main

import (
	"fmt"
	"io"

	"lmcipher/shared/text"
)

// readText returns the whole of the file in args, or of standard input.
func readText(args []string, limit int) (string, error) {
	in, err := openInput(args)
	if err != nil {
		return "", err
	}
	return in.text(limit)
}

func (in *input) text(limit int) (string, error) {
	defer in.file.Close()
	data, err := io.ReadAll(io.LimitReader(in, int64(limit)+1))
	if err != nil {
		return "", err
	}
	if len(data) > limit {
		return "", fmt.Errorf("the input is past the limit of %d MiB", limit>>20)
	}
	return text.Decode(data)
}
