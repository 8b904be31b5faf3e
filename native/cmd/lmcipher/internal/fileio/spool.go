package fileio

import (
	"fmt"
	"io"
	"os"

	"lmcipher/native/internal/safefile"
)

// spoolMemory is how many bytes a spool takes before it needs the disk.
const spoolMemory = 4 << 20

// A spool keeps what is written to it: the start in memory, and the rest in an
// owner-only temporary file.
type spool struct {
	start []byte
	rest  *os.File
}

func (s *spool) Write(p []byte) (n int, err error) {
	if s.rest == nil && len(s.start)+len(p) <= spoolMemory {
		s.start = append(s.start, p...)
		return len(p), nil
	}
	if s.rest == nil {
		if s.rest, err = safefile.CreateTemp(os.TempDir()); err == nil {
			// With no name, the file goes when the process does.
			_ = os.Remove(s.rest.Name())
		}
	}
	if err == nil {
		n, err = s.rest.Write(p)
	}
	if err != nil {
		return n, fmt.Errorf("a long pipe needs room in the temporary folder; set TMPDIR (TMP on Windows), or name a file: %w", err)
	}
	return n, nil
}

// bytes returns all that was written, which was size bytes.
func (s *spool) bytes(size int64) ([]byte, error) {
	if s.rest == nil {
		return s.start, nil
	}
	data := make([]byte, size)
	_, err := io.ReadFull(io.NewSectionReader(s.rest, 0, size), data[copy(data, s.start):])
	return data, err
}

// discard removes the temporary file. The spool may be nil.
func (s *spool) discard() {
	if s != nil && s.rest != nil {
		_ = s.rest.Close()
	}
}
