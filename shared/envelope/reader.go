package envelope

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"errors"
	"io"
)

var errForeign = invalid("it does not start as lmcipher's files do")

// cut turns an early end of input into the error for it.
func cut(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return damaged("it is cut short")
	}
	return err
}

// readBytes reads exactly n bytes.
func readBytes(r io.Reader, n int) ([]byte, error) {
	b := make([]byte, n)
	if _, err := io.ReadFull(r, b); err != nil {
		return nil, cut(err)
	}
	return b, nil
}

// A Reader reads a ciphertext, binary or armored.
type Reader struct {
	// Header is only a claim until Unlock succeeds.
	Header  Header
	Armored bool

	*fileKeys
	decoder groupDecoder
	// headerBytes are the header as it was read, and mac what followed it.
	headerBytes, mac []byte
	// groups counts those that Next has returned.
	groups uint64
	ended  bool
}

// NewReader reads the header, and checks it against the format's limits.
func NewReader(src io.Reader) (*Reader, error) {
	buffered := bufio.NewReader(src)
	first, err := buffered.Peek(1)
	if errors.Is(err, io.EOF) {
		return nil, invalid("the input is empty")
	} else if err != nil {
		return nil, err
	}
	r := &Reader{Armored: first[0] != magic[0]}
	if src = buffered; r.Armored {
		if src, err = newArmorReader(buffered); err != nil {
			return nil, err
		}
	}
	var read bytes.Buffer
	if r.Header, err = readHeader(io.TeeReader(src, &read)); err != nil {
		return nil, err
	}
	format := formats[r.Header.Version]
	if r.mac, err = readBytes(src, macSize); err != nil {
		return nil, err
	}
	r.headerBytes, r.decoder = read.Bytes(), format.newDecoder(src, r.Header.Params, read.Len()+len(r.mac))
	return r, nil
}

// Unlock authenticates the header, and must come before Next. Keys are tried in turn.
func (r *Reader) Unlock(secret Secret) error {
	if several, ok := secret.(Keys); ok && len(several) > 1 {
		if err := r.Unlock(several[0]); !errors.Is(err, ErrKey) {
			return err
		}
		return r.Unlock(several[1:])
	}
	keys, err := deriveKeys(secret, r.Header)
	if err != nil {
		return err
	}
	if !hmac.Equal(r.mac, keys.macOf(r.headerBytes)) {
		return ErrKey
	}
	r.fileKeys = keys
	return nil
}

// Next returns the next group, or io.EOF after the last.
func (r *Reader) Next() (*Group, error) {
	switch {
	case r.fileKeys == nil:
		return nil, errors.New("envelope: Next before Unlock")
	case r.ended:
		return nil, io.EOF
	}
	g, err := r.decoder.next(r.fileKeys)
	if err != nil {
		return nil, err
	}
	g.keys, g.number = r.fileKeys, r.groups
	r.groups, r.ended = r.groups+1, g.Length < r.Header.GroupBytes()
	return g, nil
}

// Skim reads to the end with no secret, in place of Unlock and Next. It returns
// the message's length as the framing claims it, or -1 if the format hides that.
// If visit is not nil it is given each record as stored, which is still
// encrypted unless the variant is InClear.
func (r *Reader) Skim(visit func(stored Record)) (length int64, err error) {
	if visit == nil {
		visit = func(Record) {}
	}
	r.ended = true
	return r.decoder.skim(visit)
}

// Estimate returns about how long the message is if the ciphertext has size
// bytes, or -1 if that cannot be told: when size is negative, and in format 2
// until Next has returned some of the message.
func (r *Reader) Estimate(size int64) int64 {
	density := r.decoder.density()
	if size < 0 || density == 0 {
		return -1
	}
	if r.Armored {
		size = size / (lineBytes*4/3 + 1) * lineBytes
	}
	return int64(float64(size) * density)
}
