package envelope

// In format 2 a chunk's size depends on its content. So the groups and all their
// sizes are written into one stream, which is padded and then sealed in segments.

import (
	"encoding/binary"
	"errors"
	"io"
)

const (
	format2SaltSize = 16
	// The digest and the model's ID can be short: they are authenticated, and are
	// there to catch a wrong model or faulty hardware, not a forger.
	format2DigestSize  = 8
	format2ModelIDSize = 8
	// maxGroupBytes bounds the memory that a group takes before it is released.
	maxGroupBytes = 1 << 20
)

// header2 is the fields of format 2's header as they are stored. An Argon2
// follows them if Passphrase is 1.
type header2 struct {
	Variant, Passphrase      uint8
	ChunkTokens, GroupChunks uint16
	Salt                     [format2SaltSize]byte
	ModelID                  [format2ModelIDSize]byte
}

func appendHeader2(b []byte, h Header) []byte {
	w := header2{
		Variant: uint8(h.Variant), ChunkTokens: uint16(h.ChunkTokens), GroupChunks: uint16(h.GroupChunks),
		Salt: [format2SaltSize]byte(h.Salt), ModelID: [format2ModelIDSize]byte(h.ModelID[:]),
	}
	if !h.HasPassphrase() {
		return appendFields(b, w)
	}
	w.Passphrase = 1
	return appendFields(appendFields(b, w), h.Argon2)
}

func readHeader2(r io.Reader) (h Header, err error) {
	var w header2
	if err := binary.Read(r, binary.BigEndian, &w); err != nil {
		return h, err
	}
	h = Header{Salt: w.Salt[:], Params: Params{Variant: Variant(w.Variant), ChunkTokens: int(w.ChunkTokens), GroupChunks: int(w.GroupChunks)}}
	copy(h.ModelID[:], w.ModelID[:])
	switch w.Passphrase {
	case 0:
		return h, nil
	case 1:
		if err = binary.Read(r, binary.BigEndian, &h.Argon2); err == nil && !h.HasPassphrase() {
			err = invalid("the passphrase cost is zero")
		}
		return h, err
	}
	return h, invalid("its kind of secret, %d, is not one that this lmcipher knows", w.Passphrase)
}

func fields2(p Params) []field {
	return []field{
		{"number of tokens in a chunk", p.ChunkTokens, p.Variant.format().chunk},
		{"number of chunks in a group", p.GroupChunks, span{1, maxGroupChunks}},
		{"length of a group", p.GroupBytes(), span{1, maxGroupBytes}},
		{"chunk length", p.ChunkBytes, span{}},
	}
}

// MaxThetaSize returns the most bytes that format 2 allows the θ of a chunk of
// n tokens. Tokens drawn at random from a million need about half as many.
func (Params) MaxThetaSize(n int) int { return 8*n + 64 }

type encoder2 struct {
	params   Params
	segments segmentWriter
}

func (e *encoder2) writeGroup(out io.Writer, prefix []byte, g *Group) error {
	tokens := 0
	var records []byte
	for i, r := range g.Records {
		if r.Length < 1 || r.Length > e.params.ChunkTokens || tokens != i*e.params.ChunkTokens || len(r.Theta) > e.params.MaxThetaSize(r.Length) {
			return errLayout
		}
		tokens += r.Length
		records = append(binary.AppendUvarint(append(records, r.Gain), uint64(len(r.Theta))), r.Theta...)
	}
	if tokens > g.Length {
		return errLayout
	}
	start := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(g.Length)), uint64(tokens))
	stored := e.segments.write(prefix, append(append(start, g.digest...), records...))
	if g.Length < e.params.GroupBytes() {
		return e.segments.close(out, stored)
	}
	_, err := out.Write(stored)
	return err
}

type decoder2 struct {
	params   Params
	segments segmentReader
	// messageBytes counts those of the groups that have been read.
	messageBytes int64
	// err is the first failure. After it, numbers read as 0 and bytes as nil.
	err error
}

func (d *decoder2) next(keys *fileKeys) (*Group, error) {
	d.segments.aead = keys.stream
	g := &Group{Length: d.number("bytes in a group", d.params.GroupBytes())}
	tokens := d.number("tokens in a group", g.Length)
	g.digest = d.bytes(format2DigestSize)
	for _, n := range d.params.Chunks(tokens) {
		gain := d.bytes(1)
		theta := d.bytes(d.number("bytes in a θ", d.params.MaxThetaSize(n)))
		if d.err != nil {
			break
		}
		g.Records = append(g.Records, Record{Length: n, Gain: gain[0], Theta: theta})
	}
	if d.err == nil && g.Length < d.params.GroupBytes() {
		d.err = d.segments.skipPadding()
	}
	if d.err != nil {
		return nil, d.err
	}
	d.messageBytes += int64(g.Length)
	return g, nil
}

// bytes reads the stream's next n bytes.
func (d *decoder2) bytes(n int) (b []byte) {
	if d.err == nil {
		b, d.err = readBytes(&d.segments, n)
	}
	return b
}

// number reads a LEB128 number of at most 3 bytes, which must not exceed limit.
func (d *decoder2) number(what string, limit int) (n int) {
	for shift := 0; d.err == nil; shift += 7 {
		b := d.bytes(1)
		if d.err != nil {
			break
		}
		n |= int(b[0]&0x7f) << shift
		switch more := b[0]&0x80 != 0; {
		case n > limit || more && shift == 14:
			d.err = damaged("it claims more than the limit of %d %s", limit, what)
		case !more:
			return n
		}
	}
	return 0
}

// skim gives visit each segment as if it were a record, since the true ones cannot be told apart without the key.
func (d *decoder2) skim(visit func(stored Record)) (length int64, err error) {
	for {
		stored, err := d.segments.readStored()
		if errors.Is(err, io.EOF) {
			return -1, d.segments.checkPaddedSize()
		} else if err != nil {
			return 0, err
		}
		visit(Record{Length: d.params.ChunkTokens, Gain: stored[0], Theta: stored})
	}
}

func (d *decoder2) density() float64 {
	return float64(d.messageBytes) / float64(max(d.segments.position(), 1))
}
