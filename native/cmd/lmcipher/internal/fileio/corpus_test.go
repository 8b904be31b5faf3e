package fileio

import (
	"bytes"
	"compress/gzip"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestCorpusPastItsLimitIsRefusedBeforeItIsLoaded(t *testing.T) {
	const size = 8 << 20
	data := bytes.Repeat([]byte("word"), size/4)
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := w.Write(data)
	plain, compressed := filepath.Join(t.TempDir(), "a.txt"), filepath.Join(t.TempDir(), "b.gz")
	if err = errors.Join(err, w.Close(), os.WriteFile(plain, data, 0o600), os.WriteFile(compressed, packed.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	for _, paths := range [][]string{{plain, compressed}, {compressed, plain}} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := ReadCorpus(paths, 2*size-1)
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "past the limit") || used > size/8 {
			t.Errorf("one byte past the limit: %v, after allocating %d bytes", err, used)
		}
		if texts, err := ReadCorpus(paths, 2*size); err != nil || texts[0] != string(data) || texts[1] != string(data) {
			t.Errorf("at the limit: %v", err)
		}
	}
}

func TestPipedCorpusIsSpooled(t *testing.T) {
	const size = 16 * spoolMemory
	data := bytes.Repeat([]byte("seven. "), size/7+1)[:size]
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	t.Setenv("TMP", temporary) // for Windows
	defer func(stdin *os.File) { os.Stdin = stdin }(os.Stdin)
	readPiped := func(data []byte, limit int64) ([]string, error) {
		r, w, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		go func() { _, _ = w.Write(data); _ = w.Close() }()
		os.Stdin = r
		return ReadCorpus([]string{"-"}, limit)
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readPiped(data, size-1)
	runtime.ReadMemStats(&after)
	if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), "past the limit") || used > size/2 {
		t.Errorf("one byte past the limit: %v, after allocating %d bytes", err, used)
	}
	for _, n := range []int{1, spoolMemory, spoolMemory + 1, 2 * spoolMemory} {
		if texts, err := readPiped(data[:n], int64(n)); err != nil || texts[0] != string(data[:n]) {
			t.Errorf("%d bytes were not read back: %v", n, err)
		}
	}
	if left, err := os.ReadDir(temporary); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}
