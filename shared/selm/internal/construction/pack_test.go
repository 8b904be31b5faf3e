package construction

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestUnpackUndoesPack(t *testing.T) {
	for seed := range 200 {
		bits := 1 + seed%8
		levels := rapid.SliceOf(rapid.Uint8Max(uint8(1<<bits - 1))).Example(seed)
		packed := Pack(levels, bits)
		if got := Unpack(packed, len(levels), bits); !slices.Equal(got, levels) || len(packed) != (len(levels)*bits+7)/8 {
			t.Fatalf("%d bits: %v came back as %v through %d bytes", bits, levels, got, len(packed))
		}
	}
}
