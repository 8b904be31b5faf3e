package selm_test

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/selm"
	"lmcipher/shared/vectors"
)

// The paper's variants store θ in the clear, where a flipped low bit would still recite.
func TestNoFlipOrCutReachesTheModel(t *testing.T) {
	all, err := vectors.For("tiny")
	if err != nil {
		t.Fatal(err)
	}
	reached := errors.New("the model was opened")
	for _, name := range []string{"text", "tight-original", "compact-groups"} {
		v := all[slices.IndexFunc(all, func(v vectors.Vector) bool { return v.Name == name })]
		secret, err := v.Secret()
		if err != nil {
			t.Fatal(err)
		}
		passes := func(data []byte) bool {
			reader, err := envelope.NewReader(bytes.NewReader(data))
			if err == nil {
				err = selm.Decrypt(t.Context(), io.Discard, reader, secret, func(envelope.Params) (backend.Backend, error) { return nil, reached }, nil)
			}
			return err == nil || errors.Is(err, reached)
		}
		data := v.Ciphertext
		if !passes(data) {
			t.Fatalf("%s is refused as it is", name)
		}
		for i := range data {
			if passes(data[:i]) {
				t.Errorf("%s passes when cut to %d bytes", name, i)
			}
			for bit := range 8 {
				if data[i] ^= 1 << bit; passes(data) {
					t.Errorf("%s passes with bit %d of byte %d flipped", name, bit, i)
				}
				data[i] ^= 1 << bit
			}
		}
	}
}
