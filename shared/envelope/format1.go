package envelope

// In format 1 a chunk's size follows from its length, so each group is framed by
// its length in the clear, and sealed by itself.

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"
)

const format1DigestSize = 16

// header1 is the fields of format 1's header as they are stored.
type header1 struct {
	Variant, Tune, Bits     uint8
	ChunkBytes, GroupChunks uint16
	DimFixed                uint32
	DimPerByte, Gain        uint16
	Argon2                  Argon2
	Salt, ModelID           [32]byte
}

func appendHeader1(b []byte, h Header) []byte {
	return appendFields(b, header1{
		Variant: uint8(h.Variant), Tune: uint8(h.Tune), Bits: uint8(h.Bits),
		ChunkBytes: uint16(h.ChunkBytes), GroupChunks: uint16(h.GroupChunks),
		DimFixed: uint32(h.DimFixed), DimPerByte: uint16(h.DimPerByte), Gain: uint16(h.Gain),
		Argon2: h.Argon2, Salt: [32]byte(h.Salt), ModelID: h.ModelID,
	})
}

func readHeader1(r io.Reader) (Header, error) {
	var w header1
	err := binary.Read(r, binary.BigEndian, &w)
	return Header{Argon2: w.Argon2, Salt: w.Salt[:], Params: Params{
		Variant: Variant(w.Variant), Tune: Tune(w.Tune), Bits: int(w.Bits),
		ChunkBytes: int(w.ChunkBytes), GroupChunks: int(w.GroupChunks),
		DimFixed: int(w.DimFixed), DimPerByte: int(w.DimPerByte), Gain: int(w.Gain), ModelID: w.ModelID,
	}}, err
}

func fields1(p Params) []field {
	variant := p.Variant.format()
	return []field{
		{"number of bits per coordinate", p.Bits, variant.bits},
		{"chunk length", p.ChunkBytes, variant.chunk},
		{"gain", p.Gain, variant.gain},
		{"number of chunks in a group", p.GroupChunks, span{1, maxGroupChunks}},
		{"fixed dimension", p.DimFixed, span{MinDim, MaxDim}},
		{"dimension per byte", p.DimPerByte, span{0, 1<<16 - 1}},
		{"dimension of a chunk", p.Dim(p.ChunkBytes), span{MinDim, MaxDim}},
		{"dimension of a group", p.Dim(p.ChunkBytes) * p.GroupChunks, span{MinDim, maxGroupDim}},
		{"number of tokens in a chunk", p.ChunkTokens, span{}},
	}
}

// A frame is where a group stands in the stream, and how much of the message it holds.
type frame struct {
	Params
	number uint64
	length int
}

func (f frame) last() bool { return f.length < f.GroupBytes() }

func (f frame) prefix() []byte { return binary.BigEndian.AppendUint32(nil, uint32(f.length)) }

func (f frame) nonce() []byte { return nonce(f.number, f.last()) }

// recordSize counts the attempt's byte and θ, for a chunk of n bytes.
func (f frame) recordSize(n int) int { return 1 + (f.Dim(n)*f.Bits+7)/8 }

// size returns the bytes that follow the prefix.
func (f frame) size() int {
	size := format1DigestSize + chacha20poly1305.Overhead
	for _, n := range f.Chunks(f.length) {
		size += f.recordSize(n)
	}
	return size
}

// records splits a body, which starts with the digest.
func (f frame) records(body []byte) (records []Record) {
	body = body[format1DigestSize:]
	for _, n := range f.Chunks(f.length) {
		size := f.recordSize(n)
		records, body = append(records, Record{Length: n, Attempt: body[0], Theta: body[1:size]}), body[size:]
	}
	return records
}

type encoder1 struct {
	keys   *fileKeys
	params Params
}

func (e encoder1) writeGroup(out io.Writer, prefix []byte, g *Group) error {
	f := frame{e.params, g.number, g.Length}
	size := f.size()
	body := append(make([]byte, 0, size), g.digest...)
	for _, r := range g.Records {
		body = append(append(body, r.Attempt), r.Theta...)
	}
	if len(body)+chacha20poly1305.Overhead != size {
		return errLayout
	}
	stored := append(prefix, f.prefix()...)
	if f.Variant.InClear() {
		stored = e.keys.stream.Seal(append(stored, body...), f.nonce(), nil, slices.Concat(f.prefix(), body))
	} else {
		stored = e.keys.stream.Seal(stored, f.nonce(), body, f.prefix())
	}
	_, err := out.Write(stored)
	return err
}

type decoder1 struct {
	src    io.Reader
	params Params
	// groups counts those that have been read.
	groups uint64
}

func (d *decoder1) next(keys *fileKeys) (*Group, error) {
	f, stored, err := d.read()
	if err != nil {
		return nil, err
	}
	body := stored[:len(stored)-chacha20poly1305.Overhead]
	if f.Variant.InClear() {
		_, err = keys.stream.Open(nil, f.nonce(), stored[len(body):], slices.Concat(f.prefix(), body))
	} else {
		_, err = keys.stream.Open(body[:0], f.nonce(), stored, f.prefix())
	}
	if err != nil {
		return nil, damaged("group %d fails authentication", f.number+1)
	}
	return &Group{Length: f.length, Records: f.records(body), digest: body[:format1DigestSize]}, nil
}

func (d *decoder1) skim(visit func(stored Record)) (length int64, err error) {
	for {
		f, stored, err := d.read()
		if err != nil {
			return 0, err
		}
		for _, record := range f.records(stored) {
			visit(record)
		}
		if length += int64(f.length); f.last() {
			return length, nil
		}
	}
}

// read returns the next group as it is stored.
func (d *decoder1) read() (f frame, stored []byte, err error) {
	var length uint32
	if err := binary.Read(d.src, binary.BigEndian, &length); err != nil {
		return f, nil, cut(err)
	}
	if length > uint32(d.params.GroupBytes()) {
		return f, nil, damaged("group %d claims %d bytes, more than a group holds", d.groups+1, length)
	}
	f = frame{d.params, d.groups, int(length)}
	if stored, err = readBytes(d.src, f.size()); err == nil && f.last() {
		err = d.checkEnd()
	}
	d.groups++
	return f, stored, err
}

// checkEnd refuses any input after the last group.
func (d *decoder1) checkEnd() error {
	rest := make([]byte, len(magic))
	switch n, err := io.ReadFull(d.src, rest); {
	case string(rest) == magic || string(rest) == armorBegin[:len(rest)]:
		return errSeveralMessages
	case n > 0:
		return damaged("there is data after its end")
	case !errors.Is(err, io.EOF):
		return cut(err)
	}
	return nil
}

func (d *decoder1) density() float64 {
	full := frame{Params: d.params, length: d.params.GroupBytes()}
	return float64(full.length) / float64(full.size())
}
