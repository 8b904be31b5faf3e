// Package speed has no code but the benchmarks that compare.sh runs natively and in wasm.
package speed

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// Random bytes are the hardest content, and these are a whole group.
func message() []byte {
	m := make([]byte, 16<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(m)
	return m
}

var key = envelope.Key{1}

func encrypt(b *testing.B, device backend.Backend, message []byte) []byte {
	var sealed bytes.Buffer
	if _, err := selm.Encrypt(b.Context(), &sealed, bytes.NewReader(message), key, device, selm.Options{}); err != nil {
		b.Fatal(err)
	}
	return sealed.Bytes()
}

func BenchmarkEncrypt(b *testing.B) {
	device, message := cpu.New(tiny.Model(), 1), message()
	b.SetBytes(int64(len(message)))
	encrypt(b, device, message[:1<<10])
	for b.Loop() {
		encrypt(b, device, message)
	}
}

func BenchmarkDecrypt(b *testing.B) {
	device, message := cpu.New(tiny.Model(), 1), message()
	b.SetBytes(int64(len(message)))
	sealed := encrypt(b, device, message)
	for b.Loop() {
		src, err := envelope.NewReader(bytes.NewReader(sealed))
		if err != nil {
			b.Fatal(err)
		}
		var opened bytes.Buffer
		if err := selm.Decrypt(b.Context(), &opened, src, key, selm.Using(device), nil); err != nil || !bytes.Equal(opened.Bytes(), message) {
			b.Fatalf("the round trip failed: %v", err)
		}
	}
}
