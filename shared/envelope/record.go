package envelope

import "crypto/hmac"

// A Record is what is stored for one chunk.
type Record struct {
	// Length is the chunk's: in bytes in format 1, and in tokens in format 2.
	Length int
	// Attempt counts the subspaces that were tried before this one. Only format 1 stores it.
	Attempt uint8
	// Gain is the level of the chunk's own gain. Only format 2 stores it.
	Gain uint8
	// Theta is the coordinates, packed.
	Theta []byte
}

// A Group is the authenticated records of Length bytes of the message.
type Group struct {
	Length  int
	Records []Record

	keys   *fileKeys
	number uint64
	digest []byte
}

// Verify returns ErrDigest unless text is the group's part of the message.
func (g *Group) Verify(text []byte) error {
	if len(text) != g.Length || !hmac.Equal(g.digest, g.keys.digestOf(g.number, text)) {
		return ErrDigest
	}
	return nil
}
