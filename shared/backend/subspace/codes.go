package subspace

import "lmcipher/shared/kernel"

// Codes gives each token a public, pseudorandom code of 32 signs, no two alike.
// A bias of 32 numbers adds to each token's logit its inner product with the
// token's code. The bits of a token's id would not do in its place, since
// neighbouring ids differ in one bit, and a small bias could not part them.
type Codes struct {
	// Mat has a row for each of the 32 signs and a column for each token.
	kernel.Mat
}

// CodeBits is the length of a code.
const CodeBits = 32

// NewCodes returns the codes of a vocabulary.
func NewCodes(vocab int) Codes {
	c := Codes{kernel.NewMat(CodeBits, vocab)}
	for token := range vocab {
		code := c.Of(int32(token))
		for j := range CodeBits {
			c.Data[j*vocab+token] = float32(1 - 2*int32(code>>j&1))
		}
	}
	return c
}

// Of returns a token's code, with bit j set where sign j is -1. Stream.Word is
// a bijection, which keeps the codes distinct.
func (Codes) Of(token int32) uint32 { return Stream{}.Word(uint32(token)) }

// Signs sets the start of dst to a token's code.
func (*Codes) Signs(dst []float32, token int32) { Stream{}.Signs(dst[:CodeBits], int(token)) }
