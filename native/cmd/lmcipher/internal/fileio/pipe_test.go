package fileio

import (
	"errors"
	"os"
	"testing"
)

func TestAWriteToAPipeWithNoReaderIsABrokenPipe(t *testing.T) {
	r, w, err := os.Pipe()
	if err = errors.Join(err, r.Close()); err != nil {
		t.Fatal(err)
	}
	defer w.Close()
	if _, err := w.WriteString("late"); !IsBrokenPipe(err) || IsBrokenPipe(os.ErrPermission) {
		t.Errorf("the write gave %v", err)
	}
}
