package lesson

import (
	"fmt"
	"strings"
)

const (
	letters = 26
	// maxUnshifted is the longest ciphertext in bytes, since the page draws it 26 times.
	maxUnshifted = 1000
)

// Caesar moves each of A to Z and a to z along the alphabet by shift places, and
// leaves all else as it is.
func Caesar(text string, shift int) string {
	by := rune(shift%letters + letters)
	return strings.Map(func(c rune) rune {
		for _, a := range "aA" {
			if a <= c && c < a+letters {
				return a + (c-a+by)%letters
			}
		}
		return c
	}, text)
}

// Unshifted returns what a Caesar ciphertext says under each key, from 0 to 25.
func Unshifted(ciphertext string) ([]string, error) {
	if len(ciphertext) > maxUnshifted {
		return nil, fmt.Errorf("the message has %d bytes, and this demonstration takes at most %d", len(ciphertext), maxUnshifted)
	}
	readings := make([]string, letters)
	for key := range readings {
		readings[key] = Caesar(ciphertext, -key)
	}
	return readings, nil
}
