package envelope

import (
	"errors"
	"io"
)

// A Writer writes a ciphertext, a group at a time.
type Writer struct {
	*fileKeys
	params Params
	dst    io.Writer
	// header goes out with the first group, so that an early failure writes nothing.
	header []byte
	group  uint64
	ended  bool
}

// NewWriter starts a ciphertext, drawing its salt from random. That must be
// crypto/rand.Reader for any real secret: a repeated salt breaks the cipher.
func NewWriter(dst io.Writer, secret Secret, p Params, random io.Reader) (*Writer, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	h := Header{Version: p.Variant.Version(), Params: p, Argon2: secret.cost()}
	if _, err := io.ReadFull(random, h.Salt[:]); err != nil {
		return nil, err
	}
	keys, err := deriveKeys(secret, h)
	if err != nil {
		return nil, err
	}
	header := h.marshal()
	return &Writer{fileKeys: keys, params: p, dst: dst, header: append(header, mac(keys.header, header)...)}, nil
}

// WriteGroup seals the records of the next text. A text shorter than
// GroupBytes, which may be empty, ends the ciphertext; one must.
func (w *Writer) WriteGroup(text []byte, records []Record) error {
	body := w.digestOf(w.group, text)
	for _, r := range records {
		body = append(append(body, r.Attempt), r.Theta...)
	}
	f := frame{w.params, w.group, len(text)}
	if w.ended || len(text) > f.GroupBytes() || len(body)+w.stream.Overhead() != f.size() {
		return errors.New("envelope: the group does not fit the parameters")
	}
	out := append(w.header, w.seal(f, body)...)
	w.ended = f.last()
	w.header = nil
	w.group++
	_, err := w.dst.Write(out)
	return err
}
