package envelope

import (
	"encoding/binary"
	"slices"

	"golang.org/x/crypto/chacha20poly1305"
)

// A frame is where a group stands in the stream, and how much of the message it holds.
type frame struct {
	Params
	number uint64
	length int
}

func (f frame) last() bool { return f.length < f.GroupBytes() }

func (f frame) prefix() []byte { return binary.BigEndian.AppendUint32(nil, uint32(f.length)) }

func (f frame) nonce() []byte {
	n := make([]byte, chacha20poly1305.NonceSize)
	binary.BigEndian.PutUint64(n[3:], f.number)
	if f.last() {
		n[11] = 1
	}
	return n
}

// size returns the bytes that follow the prefix.
func (f frame) size() int {
	size := digestSize + chacha20poly1305.Overhead
	for _, n := range f.Chunks(f.length) {
		size += 1 + f.thetaSize(n)
	}
	return size
}

// seal returns the group as it is stored.
func (k *fileKeys) seal(f frame, body []byte) []byte {
	if !f.Variant.InClear() {
		return k.stream.Seal(f.prefix(), f.nonce(), body, f.prefix())
	}
	plain := append(f.prefix(), body...)
	return append(plain, k.stream.Seal(nil, f.nonce(), nil, plain)...)
}

// open returns the body of what followed the prefix.
func (k *fileKeys) open(f frame, stored []byte) (body []byte, err error) {
	if !f.Variant.InClear() {
		return k.stream.Open(stored[:0], f.nonce(), stored, f.prefix())
	}
	body = stored[:len(stored)-chacha20poly1305.Overhead]
	_, err = k.stream.Open(nil, f.nonce(), stored[len(body):], slices.Concat(f.prefix(), body))
	return body, err
}

// records splits a body, which starts with the digest.
func (f frame) records(body []byte) (records []Record) {
	body = body[digestSize:]
	for _, n := range f.Chunks(f.length) {
		size := 1 + f.thetaSize(n)
		records, body = append(records, Record{Length: n, Attempt: body[0], Theta: body[1:size]}), body[size:]
	}
	return records
}
