package decipher_test

import (
	"strings"
	"testing"

	"lmcipher/shared/decipher"
)

// Letters that are written one by one must not pass for words, which would end the search.
func TestSpacedLettersAreNoWords(t *testing.T) {
	letters := strings.ReplaceAll(note, " ", "")[:100]
	var cipher []string
	for row := 0; row < len(letters); row += 5 {
		for _, column := range []int{2, 0, 3, 1, 4} {
			cipher = append(cipher, letters[row+column:][:1])
		}
	}
	if r := solve(t, strings.Join(cipher, " "), decipher.Options{}); strings.ReplaceAll(r.Plaintext, " ", "") != letters || r.Verdict != decipher.Solved {
		t.Errorf("%s, %s: %q", r.Cipher, r.Verdict, r.Plaintext)
	}
}
