package envelope

import (
	"errors"
	"io"
)

var errLayout = errors.New("envelope: the group does not fit the parameters")

// A Writer writes a ciphertext, a group at a time.
type Writer struct {
	*fileKeys
	params  Params
	dst     io.Writer
	encoder groupEncoder
	// header goes out with the first group, so that an early failure writes nothing.
	header []byte
	// groups counts those that have been written.
	groups uint64
	ended  bool
}

// NewWriter starts a ciphertext, drawing its salt from random. That must be
// crypto/rand.Reader for any real secret: a repeated salt breaks the cipher.
func NewWriter(dst io.Writer, secret Secret, p Params, random io.Reader) (*Writer, error) {
	if err := p.Check(); err != nil {
		return nil, err
	}
	h := Header{Version: p.Variant.Version(), Params: p, Argon2: secret.cost()}
	format := formats[h.Version]
	h.Salt = make([]byte, format.saltSize)
	if _, err := io.ReadFull(random, h.Salt); err != nil {
		return nil, err
	}
	keys, err := deriveKeys(secret, h)
	if err != nil {
		return nil, err
	}
	header := h.marshal()
	header = append(header, keys.macOf(header)...)
	return &Writer{fileKeys: keys, params: p, dst: dst, encoder: format.newEncoder(keys, p, len(header)), header: header}, nil
}

// WriteGroup seals the records of the next text. A text shorter than
// GroupBytes, which may be empty, ends the ciphertext; one must.
func (w *Writer) WriteGroup(text []byte, records []Record) error {
	if w.ended || len(text) > w.params.GroupBytes() {
		return errLayout
	}
	err := w.encoder.writeGroup(w.dst, w.header, &Group{Length: len(text), Records: records, number: w.groups, digest: w.digestOf(w.groups, text)})
	w.header, w.groups, w.ended = nil, w.groups+1, err != nil || len(text) < w.params.GroupBytes()
	return err
}
