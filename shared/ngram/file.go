package ngram

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math/bits"
	"sync"
	"unicode"
)

// version is that of the files that Train makes. docs/ngram.md has the format.
const version = 1

// magic starts every model file.
const magic = "lmcipher n-grams"

var errDamaged = errors.New("the n-gram model is damaged or cut short")

// A cursor reads one section of a file. Past the end it gives zeros, so that a
// section whose content is wrong makes a poor model, and never a crash.
type cursor []byte

func (c *cursor) byte() (b byte) {
	if len(*c) > 0 {
		b, *c = (*c)[0], (*c)[1:]
	}
	return b
}

func (c *cursor) number() uint64 {
	if len(*c) > 0 && (*c)[0] < 0x80 { // as most are
		return uint64(c.byte())
	}
	value, n := binary.Uvarint(*c)
	if n <= 0 {
		*c = nil
		return 0
	}
	*c = (*c)[n:]
	return value
}

// skipNumbers skips n varints. It counts their last bytes, whose top bit is clear,
// eight bytes at a time while it can.
func (c *cursor) skipNumbers(n int) {
	rest := *c
	for ; n >= 8 && len(rest) >= 8; rest = rest[8:] {
		n -= bits.OnesCount64(0x8080808080808080 &^ binary.LittleEndian.Uint64(rest))
	}
	for ; n > 0 && len(rest) > 0; rest = rest[1:] {
		n -= int(^rest[0] >> 7)
	}
	*c = rest
}

func (c *cursor) take(n uint64) (taken []byte) {
	n = min(n, uint64(len(*c)))
	taken, *c = (*c)[:n], (*c)[n:]
	return taken
}

// packedModel is a file's content. Each section holds bytes of one kind, so it
// compresses well, and is used in place without being copied.
type packedModel struct {
	name, alphabet   []byte
	order            []byte // one byte
	spaced, unspaced packedLetters
	words            packedWords
}

func (p *packedModel) sections() []*[]byte {
	sections := append([]*[]byte{&p.name, &p.alphabet, &p.order}, p.spaced.sections()...)
	return append(append(sections, p.unspaced.sections()...), p.words.sections()...)
}

func (p *packedModel) file() []byte {
	file := append([]byte(magic), version)
	for _, section := range p.sections() {
		file = append(binary.AppendUvarint(file, uint64(len(*section))), *section...)
	}
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

// Load reads a model file, and keeps using its bytes.
func Load(file []byte) (*Model, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	switch {
	case !ok:
		return nil, errors.New("not an n-gram model of lmcipher's")
	case len(file) > MaxFileSize:
		return nil, fmt.Errorf("the n-gram model is past the limit of %d MiB", MaxFileSize>>20)
	case len(rest) <= crc32.Size:
		return nil, errDamaged
	case rest[0] != version:
		return nil, fmt.Errorf("the n-gram model is of format %d, and this lmcipher reads format %d", rest[0], version)
	}
	end := len(file) - crc32.Size
	if crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]) {
		return nil, errDamaged
	}
	p, c := new(packedModel), cursor(file[len(magic)+1:end])
	for _, section := range p.sections() {
		*section = c.take(c.number())
	}
	alphabet, err := NewAlphabet(string(p.alphabet))
	if err != nil || len(c) > 0 || !validName(p.name) || len(p.order) != 1 || p.order[0] < 1 || p.order[0] > MaxOrder {
		return nil, errDamaged
	}
	order, n := int(p.order[0]), alphabet.Len()
	if !p.spaced.valid(n+1) || !p.unspaced.valid(n) || !p.words.valid(n+1) {
		return nil, errDamaged
	}
	return &Model{
		Name: string(p.name), Alphabet: alphabet, file: file,
		spaced:   sync.OnceValue(func() *Letters { return p.spaced.unpack(order, n+1, true) }),
		unspaced: sync.OnceValue(func() *Letters { return p.unspaced.unpack(order, n, false) }),
		words:    sync.OnceValue(func() *Words { return p.words.unpack(n + 1) }),
	}, nil
}

// validName keeps a model's name fit to print.
func validName(name []byte) bool {
	return len(name) <= 64 && !bytes.ContainsFunc(name, func(r rune) bool { return !unicode.IsPrint(r) })
}
