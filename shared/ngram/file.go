package ngram

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"
	"unicode"
)

// version is that of the files that Train makes. docs/ngram.md has the format.
const version = 2

// magic starts every model file.
const magic = "lmcipher n-grams"

var errDamaged = errors.New("the n-gram model is damaged or cut short")

// packedModel is a file's content. Each section holds bytes of one kind, so it
// compresses well, and is used in place without being copied.
type packedModel struct {
	name, alphabet   []byte
	order            []byte // one byte
	spaced, unspaced packedLetters
	words            packedWords
}

// sections returns those of a file, in order. Format 1 lacks the last few, which are then empty.
func (p *packedModel) sections() []*[]byte {
	return slices.Concat([]*[]byte{&p.name, &p.alphabet, &p.order}, p.spaced.sections(), p.unspaced.sections(), p.words.sections())
}

func (p *packedModel) file() []byte {
	file := append([]byte(magic), version)
	for _, section := range p.sections() {
		file = append(binary.AppendUvarint(file, uint64(len(*section))), *section...)
	}
	return binary.LittleEndian.AppendUint32(file, crc32.ChecksumIEEE(file))
}

// Load reads a model file, and keeps using its bytes.
func Load(file []byte) (*Model, error) { return load(file, true) }

// LoadTrusted is Load for a file that Load is known to accept, such as one built into the
// program. It is quicker, since it does not read the whole file. A damaged one may cause a panic later.
func LoadTrusted(file []byte) (*Model, error) { return load(file, false) }

func load(file []byte, check bool) (*Model, error) {
	rest, ok := bytes.CutPrefix(file, []byte(magic))
	switch {
	case !ok:
		return nil, errors.New("not an n-gram model of lmcipher's")
	case len(file) > MaxFileSize:
		return nil, fmt.Errorf("the n-gram model is past the limit of %d MiB", MaxFileSize>>20)
	case len(rest) <= crc32.Size:
		return nil, errDamaged
	case rest[0] < 1 || rest[0] > version:
		return nil, fmt.Errorf("the n-gram model is of format %d, and this lmcipher reads formats 1 to %d", rest[0], version)
	}
	end := len(file) - crc32.Size
	if check && crc32.ChecksumIEEE(file[:end]) != binary.LittleEndian.Uint32(file[end:]) {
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
	if check && (!p.spaced.valid() || !p.unspaced.valid() || !p.words.valid(n+1)) {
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
