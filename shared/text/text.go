// Package text turns the bytes of a file that a user saved into a string.
package text

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var errBinary = errors.New("the input is binary data, not text (or UTF-16 that lacks its byte-order mark)")

// Decode reads UTF-8, or UTF-16 that starts with a byte-order mark.
func Decode(data []byte) (string, error) {
	s, err := DecodeWithNULs(data)
	if strings.IndexByte(s, 0) >= 0 {
		return "", errBinary
	}
	return s, err
}

// DecodeWithNULs is like Decode, but does not take U+0000 for a sign of binary data.
func DecodeWithNULs(data []byte) (string, error) {
	var decoded strings.Builder // unlike a slice, it becomes a string with no further copy
	decoded.Grow(len(data))
	_, err := io.Copy(&decoded, transform.NewReader(bytes.NewReader(data), unicode.BOMOverride(transform.Nop)))
	s := decoded.String()
	switch {
	case err != nil:
		return "", err
	case utf8.ValidString(s):
		return s, nil
	case strings.IndexByte(s, 0) >= 0:
		return "", errBinary
	}
	line := 1
	for text := range strings.Lines(s) {
		if !utf8.ValidString(text) {
			break
		}
		line++
	}
	return "", fmt.Errorf("line %d is not UTF-8: the input is binary, or text that needs saving as UTF-8", line)
}

// LineFeeds returns s with each CRLF, and each lone CR, as a line feed.
func LineFeeds(s string) string {
	// ReplaceAll does not copy a text that has none, which a Replacer would.
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
