package envelope

import (
	"bytes"
	"fmt"
	"regexp"
)

// Tune says which weights θ changes.
type Tune uint8

// TuneHead changes the output layer, and TuneAll every layer.
const (
	TuneHead Tune = iota
	TuneAll
)

func (t Tune) String() string {
	if t == TuneAll {
		return "all"
	}
	return "head"
}

// Params is the public description of a ciphertext. In format 1 they fix its
// size, given the message's length. Format 2 has none of Bits, ChunkBytes,
// DimFixed, DimPerByte and Gain, and format 1 has no ChunkTokens.
type Params struct {
	Variant Variant
	Tune    Tune
	// Bits is the size of a stored coordinate.
	Bits int
	// ChunkBytes of the message share one θ, and GroupChunks chunks one tag.
	ChunkBytes, GroupChunks int
	// ChunkTokens share one θ in format 2. A group has GroupChunks chunks if
	// each of its bytes is a token, and otherwise fewer.
	ChunkTokens int
	// A chunk of n bytes has DimFixed + n·DimPerByte coordinates.
	DimFixed, DimPerByte int
	// Gain scales the change to the output layer.
	Gain int
	// ModelID ends in zeros if the format stores only its start; see IsFor.
	ModelID [32]byte
	// ModelName is a hint for people, and may be empty. No model is ever loaded because of it.
	ModelName string
}

// The limits on what a header can ask for.
const (
	// MinDim and MaxDim bound the coordinates of a chunk.
	MinDim = 64
	MaxDim = 1 << 17

	// These bound the memory that a group takes before it can be authenticated:
	// 16 MiB, if its coordinates are float32s.
	maxGroupChunks = 1 << 10
	maxGroupDim    = 1 << 22
)

// modelName matches names that hold nothing that a terminal or a shell would act on.
var modelName = regexp.MustCompile(`^(\w[\w./@-]*)?$`)

// Check reports parameters that the format does not allow.
func (p Params) Check() error {
	variant := p.Variant.format()
	if variant.version == 0 {
		return fmt.Errorf("%v is not one that this version knows", p.Variant)
	}
	for _, field := range append([]field{{"tuning mode", int(p.Tune), variant.tune}}, formats[variant.version].fields(p)...) {
		if !field.allowed.holds(field.value) {
			return fmt.Errorf("the %s is %d, outside %d to %d", field.name, field.value, field.allowed.least, field.allowed.most)
		}
	}
	if len(p.ModelName) > 255 || !modelName.MatchString(p.ModelName) {
		return fmt.Errorf("the model name %q is not allowed", p.ModelName)
	}
	return nil
}

// Dim returns the number of coordinates for a chunk of n bytes.
func (p Params) Dim(n int) int { return p.DimFixed + n*p.DimPerByte }

// GroupBytes returns the message bytes in every group but the last, which has fewer.
func (p Params) GroupBytes() int { return p.chunkLength() * p.GroupChunks }

// chunkLength is that of a full chunk, in the format's unit.
func (p Params) chunkLength() int { return max(p.ChunkBytes, p.ChunkTokens) }

// Chunks returns the lengths of the chunks of a group of n bytes, or in format 2 of n tokens.
func (p Params) Chunks(n int) (lengths []int) {
	for ; n > 0; n -= p.chunkLength() {
		lengths = append(lengths, min(n, p.chunkLength()))
	}
	return lengths
}

// StoredModelID returns as much of ModelID as the format stores, which is at least 8 bytes.
func (p Params) StoredModelID() []byte { return p.ModelID[:formats[p.Variant.Version()].modelIDSize] }

// IsFor reports whether the ciphertext was made with the model that has this ID.
func (p Params) IsFor(modelID [32]byte) bool { return bytes.HasPrefix(modelID[:], p.StoredModelID()) }

// MostGroupChunks returns the largest GroupChunks that the other parameters allow.
func (p Params) MostGroupChunks() int {
	return min(maxGroupChunks, maxGroupDim/max(p.Dim(p.ChunkBytes), 1))
}
