package envelope

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"io"
)

// Version is the version of the format.
const Version = 1

// magic is not valid text, and breaks if line ends are converted.
const magic = "\x89LMC\r\n\x1a\n"

// A Header is the public start of a ciphertext.
type Header struct {
	Params
	// Argon2 is the cost of the passphrase, or zero if a key was used.
	Argon2 Argon2
	Salt   [32]byte
}

// HasPassphrase tells a ciphertext made with a passphrase from one made with a key.
func (h Header) HasPassphrase() bool { return h.Argon2 != Argon2{} }

// wireHeader is what follows the magic and the version. The model's name and the MAC follow it.
type wireHeader struct {
	Variant, Tune, Bits     uint8
	ChunkBytes, GroupChunks uint16
	DimFixed                uint32
	DimPerByte, Gain        uint16
	Argon2                  Argon2
	Salt, ModelID           [32]byte
	NameLength              uint8
}

// marshal returns the bytes that the MAC covers. A header has only one encoding.
func (h Header) marshal() []byte {
	b := bytes.NewBufferString(magic)
	b.WriteByte(Version)
	_ = binary.Write(b, binary.BigEndian, wireHeader{ // cannot fail on a buffer
		Variant: uint8(h.Variant), Tune: uint8(h.Tune), Bits: uint8(h.Bits),
		ChunkBytes: uint16(h.ChunkBytes), GroupChunks: uint16(h.GroupChunks),
		DimFixed: uint32(h.DimFixed), DimPerByte: uint16(h.DimPerByte), Gain: uint16(h.Gain),
		Argon2: h.Argon2, Salt: h.Salt, ModelID: h.ModelID, NameLength: uint8(len(h.ModelName)),
	})
	b.WriteString(h.ModelName)
	return b.Bytes()
}

// readHeader reads and checks a header, but cannot authenticate it.
func readHeader(r io.Reader) (h Header, mac []byte, err error) {
	start := make([]byte, len(magic)+1)
	if _, err := io.ReadFull(r, start); err != nil {
		return h, nil, cut(err)
	}
	if string(start[:len(magic)]) != magic {
		return h, nil, errForeign
	}
	if v := start[len(magic)]; v != Version {
		return h, nil, invalid("it has format version %d, and this lmcipher reads version %d", v, Version)
	}
	var w wireHeader
	if err := binary.Read(r, binary.BigEndian, &w); err != nil {
		return h, nil, cut(err)
	}
	rest := make([]byte, int(w.NameLength)+sha256.Size)
	if _, err := io.ReadFull(r, rest); err != nil {
		return h, nil, cut(err)
	}
	h = Header{Argon2: w.Argon2, Salt: w.Salt, Params: Params{
		Variant: Variant(w.Variant), Tune: Tune(w.Tune), Bits: int(w.Bits),
		ChunkBytes: int(w.ChunkBytes), GroupChunks: int(w.GroupChunks),
		DimFixed: int(w.DimFixed), DimPerByte: int(w.DimPerByte), Gain: int(w.Gain),
		ModelID: w.ModelID, ModelName: string(rest[:w.NameLength]),
	}}
	if err = h.Check(); err == nil && h.HasPassphrase() {
		err = h.Argon2.check()
	}
	if err != nil {
		return h, nil, invalid("%v", err)
	}
	return h, rest[w.NameLength:], nil
}
