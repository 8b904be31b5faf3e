package envelope_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"lmcipher/shared/envelope"
)

var (
	key    = envelope.Key{1, 2, 3}
	params = envelope.Params{Bits: 1, ChunkBytes: 4, GroupChunks: 2, DimFixed: 64, DimPerByte: 3, Gain: 1, ModelName: "tiny"}
)

// seal stores each chunk's bytes as the start of its θ, so that no model is needed.
func seal(t testing.TB, secret envelope.Secret, message string) []byte {
	t.Helper()
	var out bytes.Buffer
	w, err := envelope.NewWriter(&out, secret, params, rand.NewChaCha8([32]byte{}))
	for text := []byte(message); err == nil; text = text[params.GroupBytes():] {
		group := text[:min(len(text), params.GroupBytes())]
		var records []envelope.Record
		for chunk := range slices.Chunk(group, params.ChunkBytes) {
			theta := make([]byte, (params.Dim(len(chunk))+7)/8)
			copy(theta, chunk)
			records = append(records, envelope.Record{Theta: theta})
		}
		if err = w.WriteGroup(group, records); len(group) < params.GroupBytes() {
			break
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func open(secret envelope.Secret, src io.Reader) (message string, err error) {
	r, err := envelope.NewReader(src)
	if err != nil {
		return "", err
	}
	if err := r.Unlock(secret); err != nil {
		return "", err
	}
	for {
		g, err := r.Next()
		if errors.Is(err, io.EOF) {
			return message, nil
		} else if err != nil {
			return message, err
		}
		var text []byte
		for i, n := range r.Header.Chunks(g.Length) {
			text = append(text, g.Records[i].Theta[:n]...)
		}
		if err := g.Verify(text); err != nil {
			return message, err
		}
		message += string(text)
	}
}

func armor(t testing.TB, binary []byte) string {
	t.Helper()
	var out strings.Builder
	w := envelope.NewArmorWriter(&out)
	if _, err := io.Copy(w, iotest.HalfReader(bytes.NewReader(binary))); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return out.String()
}

const message = "two groups and a bit"

func TestEveryLengthOpens(t *testing.T) {
	for n := range len(message) {
		binary := seal(t, key, message[:n])
		for _, form := range []string{string(binary), armor(t, binary)} {
			if got, err := open(key, iotest.OneByteReader(strings.NewReader(form))); got != message[:n] || err != nil {
				t.Errorf("length %d: got %q, %v", n, got, err)
			}
		}
	}
}

func TestNoChangeGoesUnnoticed(t *testing.T) {
	binary := seal(t, key, message)
	for name, good := range map[string][]byte{"binary": binary, "armor": []byte(strings.TrimSpace(armor(t, binary)))} {
		refused := func(what string, at int, data []byte) {
			got, err := open(key, bytes.NewReader(data))
			if !errors.Is(err, envelope.ErrFormat) && !errors.Is(err, envelope.ErrKey) && !errors.Is(err, envelope.ErrDamaged) {
				t.Errorf("%s, %s at %d: %v", name, what, at, err)
			}
			if got == message || !strings.HasPrefix(message, got) {
				t.Errorf("%s, %s at %d: released %q", name, what, at, got)
			}
		}
		for i := range good {
			refused("cut", i, good[:i])
			for bit := range 8 {
				bad := slices.Clone(good)
				bad[i] ^= 1 << bit
				refused("flip", i, bad)
			}
		}
		if name == "binary" { // armor may have text after it
			refused("extension", len(good), append(slices.Clone(good), 0))
		}
		refused("repeat", len(good), slices.Concat(good, good))
	}
}

// savedForms returns text as editors, shells and mail programs leave it.
func savedForms(t testing.TB, text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	utf16 := func(order unicode.Endianness) string {
		s, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String("\r\n" + crlf + "\r\n")
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	return map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(text, "\n", "\r"), "mark": "\ufeff" + crlf,
		"UTF-16LE": utf16(unicode.LittleEndian), "UTF-16BE": utf16(unicode.BigEndian),
		"blank lines": "\n \n" + text + "\n\t\n", "no last newline": strings.TrimSpace(text),
		"indented": "  " + strings.ReplaceAll(text, "\n", " \n  "), "no-break spaces": strings.ReplaceAll(text, " ", "\u00a0"),
	}
}

func TestTextFormsSurviveSaving(t *testing.T) {
	for name, form := range savedForms(t, armor(t, seal(t, key, message))) {
		if got, err := open(key, strings.NewReader(form)); got != message || err != nil {
			t.Errorf("armor, %s: got %q, %v", name, got, err)
		}
	}
	for name, form := range savedForms(t, string(key.File())) {
		if got, err := envelope.ReadKey(strings.NewReader(form)); got != key || err != nil {
			t.Errorf("key, %s: %v", name, err)
		}
	}
}

func TestBadKeyFiles(t *testing.T) {
	good := string(key.File())
	for file, want := range map[string]string{
		"":                                     "no lmcipher key",
		"hunter2\n":                            "no lmcipher key",
		good + string(envelope.Key{4}.File()):  "2 keys",
		good + "oops\n":                        "line 3 is neither",
		good[:len(good)-2]:                     "line 2 is mistyped",
		strings.Replace(good, "AAA", "ABA", 1): "line 2 is mistyped",
		good + strings.Repeat("\n", 1<<16):     "64 KiB",
	} {
		if _, err := envelope.ReadKey(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
	if envelope.NewKey() == envelope.NewKey() { //nolint:staticcheck // two calls
		t.Error("two new keys are equal")
	}
	if _, err := envelope.NewWriter(io.Discard, envelope.Key{}, params, rand.NewChaCha8([32]byte{})); err == nil {
		t.Error("encrypted to a key that was never set")
	}
}

func TestPassphrasesAreNormalised(t *testing.T) {
	sealed := seal(t, envelope.Passphrase("caf\u00e9"), message)
	if got, err := open(envelope.Passphrase("cafe\u0301"), bytes.NewReader(sealed)); got != message || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
	for _, wrong := range []envelope.Secret{envelope.Passphrase("cafe"), key} {
		if _, err := open(wrong, bytes.NewReader(sealed)); !errors.Is(err, envelope.ErrKey) {
			t.Errorf("%T: %v", wrong, err)
		}
	}
}

type endless byte

func (e endless) Read(p []byte) (int, error) {
	return copy(p, bytes.Repeat([]byte{byte(e)}, len(p))), nil
}

func TestEndlessInputIsRefused(t *testing.T) {
	for _, b := range []endless{0, '\n', 0x89} {
		if _, err := envelope.NewReader(b); !errors.Is(err, envelope.ErrFormat) {
			t.Errorf("%q: %v", b, err)
		}
		if _, err := envelope.ReadKey(b); err == nil {
			t.Errorf("%q is a key", b)
		}
	}
}
