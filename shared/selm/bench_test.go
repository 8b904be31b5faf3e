package selm_test

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// BenchmarkTiny runs the default cipher and compact on one thread, over 16 KiB of random bytes.
func BenchmarkTiny(b *testing.B) {
	benchmarkTiny(b, "", selm.Options{})
	benchmarkTiny(b, "compact-", selm.Options{Variant: envelope.Compact})
}

func benchmarkTiny(b *testing.B, prefix string, o selm.Options) {
	key, machine, message := envelope.NewKey(), cpu.New(tiny.Model(), 1), make([]byte, 16<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(message)
	var sealed bytes.Buffer
	encrypt := func(b *testing.B) {
		sealed.Reset()
		if _, err := selm.Encrypt(b.Context(), &sealed, bytes.NewReader(message), key, machine, o); err != nil {
			b.Fatal(err)
		}
	}
	encrypt(b)
	b.Run(prefix+"encrypt", func(b *testing.B) {
		b.SetBytes(int64(len(message)))
		for b.Loop() {
			encrypt(b)
		}
	})
	b.Run(prefix+"decrypt", func(b *testing.B) {
		b.SetBytes(int64(len(message)))
		for b.Loop() {
			reader, err := envelope.NewReader(bytes.NewReader(sealed.Bytes()))
			if err == nil {
				err = selm.Decrypt(b.Context(), io.Discard, reader, key, selm.Using(machine), nil)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}
