package fileio

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"

	"lmcipher/shared/text"
)

// ReadCorpus returns the text of each file, plain or .gz, if together they hold
// at most limit bytes. It measures them all before it keeps any, so a refusal
// costs little memory.
func ReadCorpus(paths []string, limit int64) ([]string, error) {
	files := make([]corpusFile, len(paths))
	defer func() {
		for _, f := range files {
			f.piped.discard()
		}
	}()
	left := limit
	for i, path := range paths {
		files[i].path = path
		if err := files[i].measure(left + 1); err != nil {
			return nil, err
		}
		if left -= files[i].size; left < 0 {
			return nil, fmt.Errorf("%s takes the text past the limit of %d MiB", path, limit>>20)
		} else if files[i].size == 0 {
			return nil, fmt.Errorf("%s is empty", path)
		}
	}
	texts := make([]string, len(files))
	for i := range files {
		data, err := files[i].contents()
		if err != nil {
			return nil, err
		}
		if texts[i], err = text.Decode(data); err != nil {
			return nil, fmt.Errorf("%s: %w", paths[i], err)
		}
	}
	return texts, nil
}

type corpusFile struct {
	path string
	// size is in bytes, after decompression.
	size int64
	// piped is all that was read from a pipe, which cannot be read twice.
	piped *spool
}

func (f *corpusFile) compressed() bool { return strings.HasSuffix(f.path, ".gz") }

// measure sets the size, and reads no more than most bytes to do so.
func (f *corpusFile) measure(most int64) (err error) {
	switch info := StatInput(f.path); {
	case info == nil || !info.Mode().IsRegular() || f.path == "-" && info.Size() == 0: // if it is missing, opening it says so
		f.piped = new(spool)
		f.size, err = f.copyTo(f.piped, most)
	case f.compressed() || info.Size() == 0: // files under /proc claim to be empty
		f.size, err = f.copyTo(io.Discard, most)
	default:
		f.size = info.Size()
	}
	return err
}

func (f *corpusFile) contents() ([]byte, error) {
	if f.piped != nil {
		return f.piped.bytes(f.size)
	}
	data := bytes.NewBuffer(make([]byte, 0, f.size+bytes.MinRead))
	_, err := f.copyTo(data, f.size)
	return data.Bytes(), err
}

// copyTo writes the file's text to dst, up to most bytes of it.
func (f *corpusFile) copyTo(dst io.Writer, most int64) (n int64, err error) {
	in, err := OpenInput([]string{f.path})
	if err != nil {
		return 0, err
	}
	defer in.Close()
	var src io.Reader = in
	if f.compressed() {
		src, err = gzip.NewReader(in)
	}
	if err == nil {
		n, err = io.Copy(dst, io.LimitReader(src, most))
	}
	if err != nil {
		return 0, fmt.Errorf("reading %s: %w", f.path, err)
	}
	return n, nil
}
