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
