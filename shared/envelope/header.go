package envelope

import (
	"bytes"
	"encoding/binary"
	"io"
)

// magic is not valid text, and breaks if line ends are converted.
const magic = "\x89LMC\r\n\x1a\n"

// A Header is the public start of a ciphertext.
type Header struct {
	// Version is that of the format.
	Version int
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

// marshal returns the bytes that the MAC covers.
func (h Header) marshal() []byte {
	b := bytes.NewBufferString(magic)
	b.WriteByte(byte(h.Version))
	_ = binary.Write(b, binary.BigEndian, wireHeader{ // cannot fail on a buffer
		Variant: uint8(h.Variant), Tune: uint8(h.Tune), Bits: uint8(h.Bits),
		ChunkBytes: uint16(h.ChunkBytes), GroupChunks: uint16(h.GroupChunks),
		DimFixed: uint32(h.DimFixed), DimPerByte: uint16(h.DimPerByte), Gain: uint16(h.Gain),
		Argon2: h.Argon2, Salt: h.Salt, ModelID: h.ModelID, NameLength: uint8(len(h.ModelName)),
	})
	b.WriteString(h.ModelName)
	return b.Bytes()
}

// readHeader reads and checks a header up to its MAC, but cannot authenticate it.
func readHeader(r io.Reader) (h Header, err error) {
	start := make([]byte, len(magic)+1)
	if _, err := io.ReadFull(r, start); err != nil {
		return h, cut(err)
	}
	if string(start[:len(magic)]) != magic {
		return h, errForeign
	}
	if v := start[len(magic)]; v != 1 {
		return h, invalid("it has format version %d, and this lmcipher reads version 1", v)
	}
	var w wireHeader
	if err := binary.Read(r, binary.BigEndian, &w); err != nil {
		return h, cut(err)
	}
	name := make([]byte, w.NameLength)
	if _, err := io.ReadFull(r, name); err != nil {
		return h, cut(err)
	}
	h = Header{Version: 1, Argon2: w.Argon2, Salt: w.Salt, Params: Params{
		Variant: Variant(w.Variant), Tune: Tune(w.Tune), Bits: int(w.Bits),
		ChunkBytes: int(w.ChunkBytes), GroupChunks: int(w.GroupChunks),
		DimFixed: int(w.DimFixed), DimPerByte: int(w.DimPerByte), Gain: int(w.Gain),
		ModelID: w.ModelID, ModelName: string(name),
	}}
	if err = h.Check(); err == nil && h.HasPassphrase() {
		err = h.Argon2.check()
	}
	if err != nil {
		return h, invalid("%v", err)
	}
	return h, nil
}
