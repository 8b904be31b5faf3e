package envelope_test

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"lmcipher/shared/envelope"
)

// FuzzReader holds that only the one encoding of a message opens, and that all
// else is refused with one of the documented errors.
func FuzzReader(f *testing.F) {
	binary := seal(f, key, message)
	f.Add(binary)
	f.Add(seal(f, envelope.Passphrase("sesame"), message))
	for _, form := range savedForms(f, armor(f, binary)) {
		f.Add([]byte(form))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		got, err := open(key, bytes.NewReader(data))
		switch {
		case !strings.HasPrefix(message, got) || (got == message) != (err == nil):
			t.Fatalf("released %q, with the error %v", got, err)
		case err == nil && data[0] == binary[0] && !bytes.Equal(data, binary):
			t.Fatal("a changed ciphertext opened")
		case err != nil && !errors.Is(err, envelope.ErrFormat) && !errors.Is(err, envelope.ErrKey) && !errors.Is(err, envelope.ErrDamaged):
			t.Fatalf("an error of no documented kind: %v", err)
		}
		// Skim goes on past a header that Unlock would refuse.
		r, headerErr := envelope.NewReader(bytes.NewReader(data))
		if headerErr != nil {
			return
		}
		var visited int64
		length, skimErr := r.Skim(func(r envelope.Record) { visited += int64(r.Length) })
		if skimErr == nil && length != visited || skimErr != nil && err == nil {
			t.Fatalf("skimmed %d bytes in chunks of %d, with the error %v", length, visited, skimErr)
		}
	})
}

// FuzzArmor holds that armor changes nothing: what is inside fares as it would bare.
func FuzzArmor(f *testing.F) {
	binary := seal(f, key, message)
	const kept = 3 // bytes of the magic, by which a block is found
	f.Add(binary[kept:])
	f.Add(binary[kept : len(binary)-1])
	f.Fuzz(func(t *testing.T, rest []byte) {
		bare := append(binary[:kept:kept], rest...)
		want, wantErr := open(key, bytes.NewReader(bare))
		got, err := open(key, strings.NewReader(armor(t, bare)))
		if got != want || (err == nil) != (wantErr == nil) || err != nil && err.Error() != wantErr.Error() {
			t.Fatalf("armored: %q, %v; bare: %q, %v", got, err, want, wantErr)
		}
	})
}

// FuzzReadKey holds that a key is read only if it is written there, and that no error gives one away.
func FuzzReadKey(f *testing.F) {
	for _, form := range savedForms(f, string(key.File())) {
		f.Add(form)
	}
	f.Add(string(key.File()) + string(envelope.Key{4}.File()))
	encoded := func(k envelope.Key) string {
		file := strings.TrimSpace(string(k.File()))
		return file[strings.LastIndexByte(file, '-')+1:]
	}
	f.Fuzz(func(t *testing.T, text string) {
		k, err := envelope.ReadKey(strings.NewReader(text))
		if err != nil {
			if k != (envelope.Key{}) || strings.Contains(err.Error(), encoded(key)[:8]) {
				t.Fatalf("%v came with a key", err)
			}
		} else if !strings.Contains(strings.ToUpper(strings.ReplaceAll(text, "\x00", "")), encoded(k)) {
			t.Fatalf("read %s, which is not there", encoded(k))
		}
	})
}
