package envelope

import (
	"bufio"
	"crypto/hmac"
	"encoding/binary"
	"errors"
	"io"

	"golang.org/x/crypto/chacha20poly1305"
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
	src   io.Reader
	mac   []byte
	group uint64
	ended bool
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
	if r.Header, r.mac, err = readHeader(r.src); err != nil {
		return nil, err
	}
	return r, nil
}

// Unlock authenticates the header, and must come before Next.
func (r *Reader) Unlock(secret Secret) error {
	keys, err := deriveKeys(secret, r.Header)
	if err != nil {
		return err
	}
	if !hmac.Equal(r.mac, mac(keys.header, r.Header.marshal())) {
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
	number := r.group
	n, sealed, err := r.frame()
	if err != nil {
		return nil, err
	}
	body, err := r.stream.Open(sealed[:0], nonce(number, r.ended), sealed, binary.BigEndian.AppendUint32(nil, uint32(n)))
	if err != nil {
		return nil, damaged("group %d fails authentication", number+1)
	}
	g := &Group{Length: n, keys: r.fileKeys, number: number, digest: body[:digestSize]}
	body = body[digestSize:]
	for _, length := range r.Header.Chunks(n) {
		size := 1 + r.Header.thetaSize(length)
		g.Records, body = append(g.Records, Record{body[0], body[1:size]}), body[size:]
	}
	return g, nil
}

// Skim reads to the end with no secret, and returns the message's length as the
// framing claims it.
func (r *Reader) Skim() (length int64, err error) {
	for !r.ended {
		n, _, err := r.frame()
		if err != nil {
			return 0, err
		}
		length += int64(n)
	}
	return length, nil
}

// frame reads the next group's length and sealed body. It returns the last only
// if the input ends there.
func (r *Reader) frame() (n int, sealed []byte, err error) {
	if r.ended {
		return 0, nil, io.EOF
	}
	r.group++
	var length uint32
	if err := binary.Read(r.src, binary.BigEndian, &length); err != nil {
		return 0, nil, cut(err)
	}
	if length > uint32(r.Header.GroupBytes()) {
		return 0, nil, damaged("group %d claims %d bytes, more than a group holds", r.group, length)
	}
	n = int(length)
	sealed = make([]byte, r.Header.sealedSize(n))
	if _, err := io.ReadFull(r.src, sealed); err != nil {
		return 0, nil, cut(err)
	}
	if n < r.Header.GroupBytes() {
		if _, err := io.ReadFull(r.src, make([]byte, 1)); err == nil {
			return 0, nil, damaged("there is data after its end")
		} else if !errors.Is(err, io.EOF) {
			return 0, nil, cut(err)
		}
		r.ended = true
	}
	return n, sealed, nil
}

// sealedSize returns the size of the sealed body of a group of n bytes.
func (p Params) sealedSize(n int) int {
	size := digestSize + chacha20poly1305.Overhead
	for _, length := range p.Chunks(n) {
		size += 1 + p.thetaSize(length)
	}
	return size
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
	group := r.Header.GroupBytes()
	return int64(float64(size) * float64(group) / float64(r.Header.sealedSize(group)))
}
