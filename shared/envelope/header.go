package envelope

import "io"

// magic is not valid text, and breaks if line ends are converted.
const magic = "\x89LMC\r\n\x1a\n"

// A Header is the public start of a ciphertext.
type Header struct {
	// Version is that of the format.
	Version int
	Params
	// Argon2 is the cost of the passphrase, or zero if a key was used.
	Argon2 Argon2
	Salt   []byte
}

// HasPassphrase tells a ciphertext made with a passphrase from one made with a key.
func (h Header) HasPassphrase() bool { return h.Argon2 != Argon2{} }

// marshal returns the bytes that the MAC covers.
func (h Header) marshal() []byte {
	b := formats[h.Version].appendHeader(append([]byte(magic), byte(h.Version)), h)
	return append(append(b, byte(len(h.ModelName))), h.ModelName...)
}

// readHeader reads and checks a header up to its MAC, but cannot authenticate it.
func readHeader(r io.Reader) (h Header, err error) {
	start, err := readBytes(r, len(magic)+1)
	if err != nil {
		return h, err
	}
	if string(start[:len(magic)]) != magic {
		return h, errForeign
	}
	version := int(start[len(magic)])
	format, known := formats[version]
	if !known {
		return h, invalid("it has format version %d, and this lmcipher reads versions 1 to %d", version, len(formats))
	}
	if h, err = format.readHeader(r); err != nil {
		return h, cut(err)
	}
	if h.Version = version; h.Variant.Version() != version {
		return h, invalid("format version %d has no variant %d that this lmcipher knows", version, h.Variant)
	}
	nameLength, err := readBytes(r, 1)
	if err != nil {
		return h, err
	}
	name, err := readBytes(r, int(nameLength[0]))
	if err != nil {
		return h, err
	}
	h.ModelName = string(name)
	if err = h.Check(); err == nil && h.HasPassphrase() {
		err = h.Argon2.check()
	}
	if err != nil {
		return h, invalid("%v", err)
	}
	return h, nil
}
