package solvecmd

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/decipher"
)

func TestAnswersArePrintedOnlyUpToTheLimit(t *testing.T) {
	out, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out

	// The four texts alone fill the limit, so with anything around them only three fit.
	answer := decipher.Answer{Plaintext: strings.Repeat("a", 4<<20)}
	r := &decipher.Result{Answer: answer, Alternatives: slices.Repeat([]decipher.Answer{answer}, 3)}
	if err := printLimited(r, func(w io.Writer) error { return json.NewEncoder(w).Encode(r) }); err != nil {
		t.Fatal(err)
	}
	size, err := out.Seek(0, io.SeekCurrent)
	if err != nil || size < 12<<20 || size > 16<<20 || len(r.Notes) != 1 {
		t.Errorf("printed %d bytes, with the notes %v; %v", size, r.Notes, err)
	}
}
