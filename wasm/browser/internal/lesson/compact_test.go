package lesson

import (
	"math"
	"testing"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

func TestACharacterCostsTheSumOfItsBytes(t *testing.T) {
	b, text := cpu.New(tiny.Model(), 1), []byte("aé\xff密")
	_, bits, err := selm.Surprisal(t.Context(), b, text, 0)
	if err != nil {
		t.Fatal(err)
	}
	// The limit cuts the last character in two.
	got, err := Surprisal(t.Context(), b, text, len(text)-1)
	if err != nil || len(got) != 3 || string(got[1].Bytes) != "é" || math.Abs(got[1].Bits-bits[1]-bits[2]) > 1e-3 {
		t.Errorf("got %v, %v from %v", got, err, bits)
	}
}
