package conformance

import (
	"bytes"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/kernel"
	"lmcipher/shared/models/tiny"
	"lmcipher/shared/selm"
)

// .ci/arm runs the first of these tests on every platform, and then the second.
var mailbox = flag.String("mailbox", "", "a folder through which platforms exchange ciphertexts")

func eachExchange(t *testing.T, test func(t *testing.T, e exchange, own string)) {
	if *mailbox == "" {
		t.Skip("needs -mailbox")
	}
	for _, e := range exchanges {
		if e.options.Trace == nil {
			t.Run(e.name, func(t *testing.T) { test(t, e, filepath.Join(*mailbox, e.name+"."+runtime.GOARCH)) })
		}
	}
}

func TestPlatformEncrypts(t *testing.T) {
	eachExchange(t, func(t *testing.T, e exchange, own string) {
		e.options.Salt = rand.NewChaCha8([32]byte{1})
		var ciphertext bytes.Buffer
		stats, err := selm.Encrypt(t.Context(), &ciphertext, bytes.NewReader(e.message()), envelope.Key{1}, cpu.New(tiny.Model(), kernel.AllThreads()), e.options)
		if err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(own, ciphertext.Bytes(), 0o600); err != nil {
			t.Fatal(err)
		}
		t.Logf("%d steps with the %s kernels", stats.Steps, kernel.Name())
	})
}

func TestPlatformDecryptsTheOthers(t *testing.T) {
	read := func(t *testing.T, path string) ([]byte, envelope.Params) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		reader, err := envelope.NewReader(bytes.NewReader(data))
		if err != nil {
			t.Fatal(err)
		}
		return data, reader.Header.Params
	}
	eachExchange(t, func(t *testing.T, e exchange, own string) {
		ours, ourParams := read(t, own)
		for _, platform := range []string{"amd64", "arm64", "wasm"} {
			if platform == runtime.GOARCH {
				continue
			}
			theirs, theirParams := read(t, strings.TrimSuffix(own, runtime.GOARCH)+platform)
			// In format 2 the size depends on how the search went, and so on rounding.
			if len(theirs) != len(ours) && ourParams.Variant.Version() == 1 || theirParams != ourParams {
				t.Errorf("%s wrote %d bytes with %+v, not %d with %+v", platform, len(theirs), theirParams, len(ours), ourParams)
			}
			var opened bytes.Buffer
			err := decrypt(t.Context(), &opened, theirs, envelope.Key{1}, cpu.New(tiny.Model(), kernel.AllThreads()))
			if err != nil || !bytes.Equal(opened.Bytes(), e.message()) {
				t.Errorf("from %s: got %q, %v", platform, opened.Bytes(), err)
			}
		}
	})
}
