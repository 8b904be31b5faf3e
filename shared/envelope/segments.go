package envelope

import (
	"crypto/cipher"
	"errors"
	"io"
	"math/bits"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"
)

// Format 2's stream is sealed in segments of segmentSize bytes. The last is the
// first that is shorter, so it may be empty.
const (
	segmentSize       = 16 << 10
	storedSegmentSize = segmentSize + chacha20poly1305.Overhead
)

// padme rounds a size up so that it tells O(log log size) bits and grows by at
// most 12% (Nikitin and others, "Reducing Metadata Leakage from Encrypted Files
// and Communication with PURBs", 2019). The size is 2 or more.
func padme(size int64) int64 {
	exponent := bits.Len64(uint64(size)) - 1
	mask := int64(1)<<(exponent-bits.Len(uint(exponent))) - 1
	return (size + mask) &^ mask
}

type segmentWriter struct {
	aead       cipher.AEAD
	headerSize int64
	// sealed counts the segments that have been written, and pending is the start of the next.
	sealed  int64
	pending []byte
}

// write adds data to the stream, and appends to dst each segment that is now full.
func (w *segmentWriter) write(dst, data []byte) []byte {
	for w.pending = append(w.pending, data...); len(w.pending) >= segmentSize; w.sealed++ {
		dst = w.aead.Seal(dst, nonce(uint64(w.sealed), false), w.pending[:segmentSize], nil)
		w.pending = w.pending[segmentSize:]
	}
	return dst
}

// padding returns the number of zeros that give the whole file a Padmé size.
func (w *segmentWriter) padding() int64 {
	const tag = chacha20poly1305.Overhead
	written := w.headerSize + w.sealed*storedSegmentSize
	size := padme(written + int64(len(w.pending)) + tag)
	for (size-written)%storedSegmentSize < tag { // no last segment is smaller than its tag
		size = padme(size + 1)
	}
	rest := size - written
	return rest - tag*(rest/storedSegmentSize+1) - int64(len(w.pending))
}

// close pads the stream and ends it. It writes dst and then the rest to out, a
// segment at a time, since the padding grows with the file.
func (w *segmentWriter) close(out io.Writer, dst []byte) error {
	zeros := make([]byte, segmentSize)
	left := w.padding()
	for ; left > segmentSize; left -= segmentSize {
		if _, err := out.Write(w.write(dst, zeros)); err != nil {
			return err
		}
		dst = nil
	}
	dst = w.write(dst, zeros[:left])
	_, err := out.Write(w.aead.Seal(dst, nonce(uint64(w.sealed), true), w.pending, nil))
	return err
}

// A segmentReader reads the stream. It gives out no byte before that byte's
// segment has been authenticated, and reads no segment before it is needed.
type segmentReader struct {
	src        io.Reader
	aead       cipher.AEAD
	headerSize int64
	// storedBytes counts those of the segments that have been read.
	storedBytes int64
	ended       bool
	unread      []byte
}

// readStored returns the next segment as it is stored, or io.EOF after the last.
func (r *segmentReader) readStored() ([]byte, error) {
	if r.ended {
		return nil, io.EOF
	}
	// Not ReadFull: it would pass a source's own "unexpected EOF" off as the end.
	stored, err := io.ReadAll(io.LimitReader(r.src, storedSegmentSize))
	if err == nil && len(stored) < chacha20poly1305.Overhead {
		err = io.EOF
	}
	if err != nil {
		return nil, cut(err)
	}
	r.storedBytes, r.ended = r.storedBytes+int64(len(stored)), len(stored) < storedSegmentSize
	return stored, nil
}

func (r *segmentReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		number := uint64(r.storedBytes / storedSegmentSize)
		stored, err := r.readStored()
		if err != nil {
			return 0, err
		}
		if r.unread, err = r.aead.Open(stored[:0], nonce(number, r.ended), stored, nil); err != nil {
			return 0, damaged("segment %d fails authentication: the file was changed or cut, or something follows it", number+1)
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// skipPadding reads to the end of the stream, which must be all zeros.
func (r *segmentReader) skipPadding() error {
	for buffer := make([]byte, 1<<10); ; {
		switch n, err := r.Read(buffer); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case slices.Max(buffer[:n]) != 0:
			return damaged("its padding is not all zeros")
		}
	}
}

// position returns about how many bytes of the file lie before the next that Read gives.
func (r *segmentReader) position() int64 { return r.headerSize + r.storedBytes - int64(len(r.unread)) }

// checkPaddedSize is all that can be checked, at the end of the input, with no key.
func (r *segmentReader) checkPaddedSize() error {
	if size := r.headerSize + r.storedBytes; padme(size) != size {
		return damaged("it was cut or extended: padding never gives a size of %d bytes", size)
	}
	return nil
}
