package compact

import (
	"math"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
)

// θ is a sparse regression code. It is made of sections, each with a single
// entry of ±1 among zeros, and is stored as a byte for each: the entry's place
// and its sign. For the same number of bits, choosing the best of many
// directions corrects the model further than giving each of a few a sign.
//
// Read as a matrix Θ with rank columns, θ has a row for each of the chunk's
// features, which are keyed signs, one for each position. The bias at a position
// is the features there times Θ, scaled, with keyed changes of sign. Without those,
// a token that recurs would ask for the same direction of bias each time, and a
// section's 256 values would offer it only eight different things.
const (
	rank               = subspace.CodeBits
	sectionSize        = 128
	featuresPerSection = sectionSize / rank
)

// entry returns the index in θ and the value of the entry that a section's byte stands for.
func entry(section int, symbol byte) (at int, sign float32) {
	return section*sectionSize + int(symbol%sectionSize), float32(1 - 2*int(symbol/sectionSize))
}

// features returns the generator of the sign matrix that has a row for each feature and a column for each position.
func features(seed subspace.Seed) subspace.Stream { return seed.Stream(0) }

// flips returns the generator whose word t has bit j set if entry j of the bias at position t changes sign.
func flips(seed subspace.Seed) subspace.Stream { return seed.Stream(1) }

// A chunk's gain is the root mean square of the change that a random θ makes to
// a logit. It is stored as a level, of which there are 16 to a doubling.
func gainOf(level uint8) float64 { return math.Exp2(float64(level)/16 - 2) }

func levelOf(gain float64) uint8 {
	return uint8(min(max(math.Round(16*(math.Log2(gain)+2)), 0), math.MaxUint8))
}

// marginFor returns the lead, in logits, that every token must have. Rounding
// errors in the bias grow with the gain, so the margin does too.
func marginFor(gain float64) float32 { return float32(max(0.05, gain/1024)) }

// sumFeatures sets sums (rank×T) to Θᵀ times the features. They are whole numbers, and so exact.
func sumFeatures(sums kernel.Mat, seed subspace.Seed, symbols []byte) {
	clear(sums.Data)
	stream, signs := features(seed), make([]float32, sums.Cols)
	for i, symbol := range symbols {
		at, sign := entry(i, symbol)
		stream.Signs(signs, at/rank)
		kernel.Axpy(sums.Row(at%rank), signs, sign)
	}
}

// biasOf returns the backend.Recital.Bias (T×rank) that a record stands for.
func biasOf(seed subspace.Seed, r envelope.Record) []float32 {
	sums := kernel.NewMat(rank, r.Length)
	sumFeatures(sums, seed, r.Theta)
	return flipped(seed, sums, gainOf(r.Gain)/math.Sqrt(float64(max(len(r.Theta), 1))))
}

// flipped returns the bias (T×rank) that is scale times sums (rank×T), with the changes of sign.
func flipped(seed subspace.Seed, sums kernel.Mat, scale float64) []float32 {
	var bias kernel.Mat
	bias.Set(sums.T())
	signs := make([]float32, len(bias.Data))
	flips(seed).Signs(signs, 0)
	kernel.Mul(bias.Data, bias.Data, signs)
	kernel.Affine(bias.Data, bias.Data, float32(scale), 0)
	return bias.Data
}
