package envelope

import (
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

// Params is the public description of a ciphertext. With the message's length
// it fixes the ciphertext's.
type Params struct {
	Variant Variant
	Tune    Tune
	// Bits is the size of a stored coordinate.
	Bits int
	// ChunkBytes of the message share one θ, and GroupChunks chunks one tag.
	ChunkBytes, GroupChunks int
	// A chunk of n bytes has DimFixed + n·DimPerByte coordinates.
	DimFixed, DimPerByte int
	// Gain scales the change to the output layer.
	Gain    int
	ModelID [32]byte
	// ModelName is a hint for people, and may be empty. Nothing is opened by it.
	ModelName string
}

// The limits on what a header can ask for.
const (
	// MinDim and MaxDim bound the coordinates of a chunk.
	MinDim = 64
	MaxDim = 1 << 17

	maxGroupChunks = 1 << 10
	maxGroupDim    = 1 << 22
)

// modelName holds nothing that a terminal or a shell would act on.
var modelName = regexp.MustCompile(`^(\w[\w./@-]*)?$`)

// Check reports parameters that the format does not allow.
func (p Params) Check() error {
	format := p.Variant.format()
	if format.version == 0 {
		return fmt.Errorf("%v is not one that this version knows", p.Variant)
	}
	for _, field := range []struct {
		name    string
		value   int
		allowed span
	}{
		{"tuning mode", int(p.Tune), format.tune},
		{"number of bits per coordinate", p.Bits, format.bits},
		{"chunk length", p.ChunkBytes, format.chunkBytes},
		{"gain", p.Gain, format.gain},
		{"number of chunks in a group", p.GroupChunks, span{1, maxGroupChunks}},
		{"fixed dimension", p.DimFixed, span{MinDim, MaxDim}},
		{"dimension per byte", p.DimPerByte, span{0, 1<<16 - 1}},
		{"dimension of a chunk", p.Dim(p.ChunkBytes), span{MinDim, MaxDim}},
		{"dimension of a group", p.Dim(p.ChunkBytes) * p.GroupChunks, span{MinDim, maxGroupDim}},
	} {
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
func (p Params) GroupBytes() int { return p.ChunkBytes * p.GroupChunks }

// MostGroupChunks returns the largest GroupChunks that the other parameters allow.
func (p Params) MostGroupChunks() int {
	return min(maxGroupChunks, maxGroupDim/max(p.Dim(p.ChunkBytes), 1))
}
