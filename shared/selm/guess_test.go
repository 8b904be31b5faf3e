package selm

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"testing"

	"lmcipher/shared/backend/subspace"
	"lmcipher/shared/envelope"
)

func guess(t *testing.T, ciphertext []byte, seed func(uint64) subspace.Seed, limit int) ([]byte, error) {
	t.Helper()
	src, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err != nil {
		t.Fatal(err)
	}
	return Guess(t.Context(), src, onTiny(), seed, limit)
}

func wrongSeed(chunk uint64) subspace.Seed { return subspace.Seed{byte(chunk)} }

func TestAGuessAtTheSealedVariantIsBabble(t *testing.T) {
	text := bytes.Repeat([]byte("Meet me by the old mill. "), 8)
	ciphertext := encrypt(t, onTiny(), testKey, text, Options{Salt: rand.NewChaCha8([32]byte{})})
	got, err := guess(t, ciphertext, wrongSeed, 150)
	if err != nil || len(got) != 150 {
		t.Fatalf("got %d bytes, %v", len(got), err)
	}
	right := 0
	for i := range got {
		if got[i] == text[i] {
			right++
		}
	}
	if right > 10 {
		t.Errorf("%d of 150 bytes are right: %q", right, got)
	}
	if _, err := guess(t, ciphertext[:len(ciphertext)-1], wrongSeed, 150); !errors.Is(err, envelope.ErrDamaged) {
		t.Errorf("a cut ciphertext gave %v", err)
	}
}

// The paper's variants store θ in the clear, so the projection is all that a guess lacks.
func TestTheRightGuessReadsAPaperVariant(t *testing.T) {
	text := []byte("At dawn.")
	ciphertext := encrypt(t, onTiny(), testKey, text, Options{Variant: envelope.Original, Dim: 1000})
	src, err := envelope.NewReader(bytes.NewReader(ciphertext))
	if err != nil {
		t.Fatal(err)
	}
	if err := src.Unlock(testKey); err != nil {
		t.Fatal(err)
	}
	rightSeed := func(chunk uint64) subspace.Seed { return src.Seed(chunk, 0) }
	if got, err := guess(t, ciphertext, rightSeed, 100); err != nil || !bytes.Equal(got, text) {
		t.Errorf("the right projection gave %q, %v", got, err)
	}
	if got, err := guess(t, ciphertext, wrongSeed, 100); err != nil || bytes.Equal(got, text) {
		t.Errorf("a wrong projection gave %q, %v", got, err)
	}
}
