package envelope

import (
	"crypto/sha256"
	"encoding/binary"
	"io"
)

// macSize is the size of the header's HMAC. It is kept whole in every format, since
// it is what stops a file from being made to open under two keys.
const macSize = sha256.Size

// A format is one version of the layout that follows the magic and the version.
type format struct {
	// These are sizes in bytes. The header holds the start of the model's ID.
	saltSize, digestSize, modelIDSize int

	// appendHeader and readHeader handle the fields before the model's name.
	appendHeader func([]byte, Header) []byte
	readHeader   func(io.Reader) (Header, error)
	// fields lists the parameters with the values that they may have.
	fields func(Params) []field

	// newEncoder is told the size of the header, with its MAC, and so is newDecoder.
	newEncoder func(keys *fileKeys, p Params, headerSize int) groupEncoder
	newDecoder func(src io.Reader, p Params, headerSize int) groupDecoder
}

// formats has an entry for each version.
var formats = map[int]format{
	1: {
		saltSize: 32, digestSize: format1DigestSize, modelIDSize: 32,
		appendHeader: appendHeader1, readHeader: readHeader1, fields: fields1,
		newEncoder: func(keys *fileKeys, p Params, _ int) groupEncoder { return encoder1{keys, p} },
		newDecoder: func(src io.Reader, p Params, _ int) groupDecoder { return &decoder1{src: src, params: p} },
	},
	2: {
		saltSize: format2SaltSize, digestSize: format2DigestSize, modelIDSize: format2ModelIDSize,
		appendHeader: appendHeader2, readHeader: readHeader2, fields: fields2,
		newEncoder: func(keys *fileKeys, p Params, headerSize int) groupEncoder {
			return &encoder2{params: p, segments: segmentWriter{aead: keys.stream, headerSize: int64(headerSize)}}
		},
		newDecoder: func(src io.Reader, p Params, headerSize int) groupDecoder {
			return &decoder2{params: p, segments: segmentReader{src: src, headerSize: int64(headerSize)}}
		},
	},
}

// A field is a parameter of a header.
type field struct {
	name    string
	value   int
	allowed span
}

// appendFields appends a struct of integers and arrays, big-endian.
func appendFields(b []byte, fields any) []byte {
	b, _ = binary.Append(b, binary.BigEndian, fields) // cannot fail on such a struct
	return b
}

// A groupEncoder turns groups, in order, into the bytes that follow the header.
type groupEncoder interface {
	// writeGroup writes prefix and then as much of the group as is ready. If the
	// records do not suit the group, it returns errLayout and writes nothing.
	writeGroup(out io.Writer, prefix []byte, g *Group) error
}

// A groupDecoder reads what follows the header.
type groupDecoder interface {
	// next returns the next group, authenticated, with its Length, Records and
	// digest. It returns the last only if the input ends where it should.
	next(*fileKeys) (*Group, error)
	// skim is Reader.Skim.
	skim(visit func(stored Record)) (length int64, err error)
	// density returns the message bytes that a stored byte stands for, or 0 if that is not yet known.
	density() float64
}
