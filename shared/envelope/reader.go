package envelope

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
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

// A Reader reads a ciphertext, binary or armored.
type Reader struct {
	// Header is only a claim until Unlock succeeds.
	Header  Header
	Armored bool

	*fileKeys
	src io.Reader
	// headerBytes are the header as it was read, and mac what followed it.
	headerBytes, mac []byte
	group            uint64
	ended            bool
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
	r := &Reader{src: buffered, Armored: first[0] != magic[0]}
	if r.Armored {
		if r.src, err = newArmorReader(buffered); err != nil {
			return nil, err
		}
	}
	var read bytes.Buffer
	if r.Header, err = readHeader(io.TeeReader(r.src, &read)); err != nil {
		return nil, err
	}
	r.headerBytes, r.mac = read.Bytes(), make([]byte, sha256.Size)
	if _, err := io.ReadFull(r.src, r.mac); err != nil {
		return nil, cut(err)
	}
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
	if !hmac.Equal(r.mac, mac(keys.header, r.headerBytes)) {
		return ErrKey
	}
	r.fileKeys = keys
	return nil
}

// A Group is the authenticated records of Length bytes of the message.
type Group struct {
	Length  int
	Records []Record

	keys   *fileKeys
	number uint64
	digest []byte
}

// Verify returns ErrDigest unless text is the group's part of the message.
func (g *Group) Verify(text []byte) error {
	if !hmac.Equal(g.digest, g.keys.digestOf(g.number, text)) {
		return ErrDigest
	}
	return nil
}

// Next returns the next group, or io.EOF after the last.
func (r *Reader) Next() (*Group, error) {
	if r.fileKeys == nil {
		return nil, errors.New("envelope: Next before Unlock")
	}
	f, stored, err := r.read()
	if err != nil {
		return nil, err
	}
	body, err := r.open(f, stored)
	if err != nil {
		return nil, damaged("group %d fails authentication", f.number+1)
	}
	return &Group{Length: f.length, Records: f.records(body), keys: r.fileKeys, number: f.number, digest: body[:digestSize]}, nil
}

// Skim reads to the end with no secret, and returns the message's length as the
// framing claims it. If visit is not nil it is given each chunk's record as
// stored, which is still encrypted unless the variant is InClear.
func (r *Reader) Skim(visit func(stored Record)) (length int64, err error) {
	for !r.ended {
		f, stored, err := r.read()
		if err != nil {
			return 0, err
		}
		length += int64(f.length)
		if visit != nil {
			for _, record := range f.records(stored) {
				visit(record)
			}
		}
	}
	return length, nil
}

// read returns the next group as it is stored. It returns the last only if the
// input ends there.
func (r *Reader) read() (f frame, stored []byte, err error) {
	if r.ended {
		return f, nil, io.EOF
	}
	var length uint32
	if err := binary.Read(r.src, binary.BigEndian, &length); err != nil {
		return f, nil, cut(err)
	}
	if length > uint32(r.Header.GroupBytes()) {
		return f, nil, damaged("group %d claims %d bytes, more than a group holds", r.group+1, length)
	}
	f = frame{r.Header.Params, r.group, int(length)}
	stored = make([]byte, f.size())
	if _, err := io.ReadFull(r.src, stored); err != nil {
		return f, nil, cut(err)
	}
	if f.last() {
		if err := r.checkEnd(); err != nil {
			return f, nil, err
		}
	}
	r.group, r.ended = r.group+1, f.last()
	return f, stored, nil
}

// checkEnd refuses any input after the last group.
func (r *Reader) checkEnd() error {
	rest := make([]byte, len(magic))
	switch n, err := io.ReadFull(r.src, rest); {
	case string(rest) == magic || string(rest) == armorBegin[:len(rest)]:
		return errSeveralMessages
	case n > 0:
		return damaged("there is data after its end")
	case !errors.Is(err, io.EOF):
		return cut(err)
	}
	return nil
}

// Estimate returns about how long the message is if the ciphertext has size
// bytes, or -1 if size is negative.
func (r *Reader) Estimate(size int64) int64 {
	if size < 0 {
		return -1
	}
	if r.Armored {
		size = size / (lineBytes*4/3 + 1) * lineBytes
	}
	full := frame{Params: r.Header.Params, length: r.Header.GroupBytes()}
	return int64(float64(size) * float64(full.length) / float64(full.size()))
}
