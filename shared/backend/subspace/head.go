package subspace

import (
	"math"
	"math/bits"

	"lmcipher/shared/kernel"
)

// A Head is a low-rank change to the output layer. Its coordinates are a
// Rank×Features matrix Θ. At position t, with the normalised hidden state u, it computes
//
//	features    φ = DownProjection·u + Offsets[t]
//	bit logits  z = Θφ
//
// and adds z[j] to the logit of every token whose id has bit j set. The down
// projection and the offsets are random matrices that the seed fixes.
//
// A dense change would have to hold each token above thousands of others. Here a
// token wins when its Rank bit logits have the right signs, so the ciphertext is
// smaller and a step costs almost nothing. The offsets keep positions apart
// when the text is so repetitive that their hidden states coincide.
type Head struct {
	Seed           Seed
	Rank, Features int
	// Gain is the typical magnitude of a bit logit when the entries of Θ are ±1.
	Gain float32
}

// These number the seed's streams. The head takes the first two, and the backbone the rest.
const (
	downStream = iota
	offsetStream
	firstBackboneStream
)

// Rank returns the number of bits in the ids of a vocabulary.
func Rank(vocab int) int { return bits.Len(uint(vocab - 1)) }

// Dim returns the number of coordinates.
func (h Head) Dim() int { return h.Rank * h.Features }

// Matrix views the head's part of θ, or of its gradient, as Θ.
func (h Head) Matrix(theta []float32) kernel.Mat { return kernel.View(theta, h.Rank, h.Features) }

// Streams returns the generators of the signs of the down projection and of the offsets.
func (h Head) Streams() (down, offsets Stream) {
	return h.Seed.Stream(downStream), h.Seed.Stream(offsetStream)
}

// Magnitudes returns the absolute value of the down projection's entries, and of the
// offsets'. The hidden state enters the features at half the size of the offsets,
// since more makes repetitive text slower to fit; 1²+2² = 5 normalises the sum.
func (h Head) Magnitudes(width int) (down, offsets float32) {
	unit := float64(h.Gain) / math.Sqrt(5*float64(h.Features))
	return float32(unit / math.Sqrt(float64(width))), float32(2 * unit)
}

// DownProjection sets dst to the Features×width matrix that takes a hidden state to features.
func (h Head) DownProjection(dst *kernel.Mat, width int) {
	size, _ := h.Magnitudes(width)
	fill(dst, h.Seed.Stream(downStream), h.Features, width, size)
}

// Offsets sets dst to the positions×Features matrix of offsets.
func (h Head) Offsets(dst *kernel.Mat, positions int) {
	_, size := h.Magnitudes(1)
	fill(dst, h.Seed.Stream(offsetStream), positions, h.Features, size)
}

// fill sets dst to a rows×cols matrix of ±size, with signs from the stream.
func fill(dst *kernel.Mat, s Stream, rows, cols int, size float32) {
	dst.Resize(rows, cols)
	for i := range rows {
		s.Signs(dst.Row(i), i)
	}
	kernel.Affine(dst.Data, dst.Data, size, 0)
}
