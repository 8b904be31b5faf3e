package selm

import (
	"bytes"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"slices"
	"strings"
	"testing"

	"golang.org/x/crypto/chacha20poly1305"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/vectors"
)

// header2 is the size of format 2's header with a key and the name tiny.
const header2 = 76

// reseal changes the header or the stream of a one-segment ciphertext, as only a
// holder of the key can. It follows docs/format.md, and shares no code with package envelope.
func reseal(t *testing.T, ciphertext []byte, change func(header, stream []byte) []byte) []byte {
	derive := func(purpose string) []byte {
		key, _ := hkdf.Key(sha256.New, testKey[:], ciphertext[15:31], "lmcipher/2 "+purpose, 32)
		return key
	}
	aead, _ := chacha20poly1305.New(derive("stream"))
	stream, err := aead.Open(nil, []byte{11: 1}, ciphertext[header2:], nil)
	if err != nil {
		t.Fatal(err)
	}
	out := slices.Clone(ciphertext[:header2-sha256.Size])
	stream = change(out, stream)
	mac := hmac.New(sha256.New, derive("header"))
	mac.Write(out)
	out = mac.Sum(out)
	for number := byte(0); ; number++ {
		if len(stream) < 16384 {
			return aead.Seal(out, []byte{10: number, 11: 1}, stream, nil)
		}
		out, stream = aead.Seal(out, []byte{10: number, 11: 0}, stream[:16384], nil), stream[16384:]
	}
}

func TestFormat2IsSealedAsItsSpecificationSays(t *testing.T) {
	o := compactWith(nil)
	o.ModelName = "tiny"
	ciphertext := encrypt(t, onTiny(), testKey, []byte("Hello."), o)
	again := reseal(t, ciphertext, func(_, stream []byte) []byte {
		if size := int(stream[11]); stream[0] != 6 || stream[1] != 6 || slices.Max(append(stream[12+size:], 0)) != 0 {
			t.Errorf("the stream is % x", stream)
		}
		return stream
	})
	if !bytes.Equal(again, ciphertext) {
		t.Errorf("got\n% x, want\n% x", ciphertext, again)
	}
}

func TestAddVectorsOfFormat2(t *testing.T) {
	if !*addVectors {
		t.Skip("run with -add-vectors to write new vectors")
	}
	b := onTiny()
	add := func(name, comment, expect, released string, ciphertext []byte) {
		record(t, "v2", vectors.Vector{Name: "compact-" + name, Comment: comment, Model: "tiny", Expect: expect, Ciphertext: ciphertext}, released)
	}
	make2 := func(name string, secret envelope.Secret, text string, set map[string]float64) []byte {
		return reproducibly(t, "compact-"+name, b, secret, text, Options{Variant: envelope.Compact, ModelName: "tiny", Set: set})
	}
	good := func(name, comment, text string, set map[string]float64) []byte {
		ciphertext := make2(name, testKey, text, set)
		add(name, comment, "success", text, ciphertext)
		return ciphertext
	}
	greedy, err := b.Recite(t.Context(), []backend.Recital{{Prompt: []int32{b.Model().Start}, Length: 3, MaxTokens: 3}})
	if err != nil {
		t.Fatal(err)
	}
	var everyByte []byte
	for i := range 256 {
		everyByte = append(everyByte, byte(i))
	}
	long, small := strings.Repeat(sentence, 2), map[string]float64{"chunk": 20, "group": 2}
	good("empty", "an empty message", "", nil)
	good("no-theta", "text that the model recites unaided, so θ has no bytes", string(greedy[0]), nil)
	good("every-byte", "each byte value: high gains, and sizes of two bytes", string(everyByte), map[string]float64{"chunk": 64})
	good("full-groups", "two full groups, so the last is empty", long[:80], small)
	good("whole-context", "a chunk as long as the model's context, and a short one", long[:140], map[string]float64{"chunk": 128})
	one := good("text", "one short chunk", sentence[:37], nil)
	three := good("groups", "two full groups and a short one", long[:90], small)

	// This much padding is more than lmcipher writes, but is allowed.
	two := reseal(t, three, func(_, stream []byte) []byte { return append(stream, make([]byte, 17408-header2-32-len(stream))...) })
	add("two-segments", "the padding runs into a second segment", "success", long[:90], two)

	var armor bytes.Buffer
	w := envelope.NewArmorWriter(&armor)
	if _, err := w.Write(one); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	add("armor", "the vector compact-text, armored", "success", sentence[:37], armor.Bytes())

	phrase := make2("passphrase", envelope.Passphrase("sesame"), sentence[:37], nil)
	for _, v := range []vectors.Vector{
		{Name: "passphrase", Comment: "a passphrase", Passphrase: "sesame", Expect: "success", Ciphertext: phrase},
		{Name: "huge-argon2", Comment: "asks for 256 MiB and 1 KiB", Passphrase: "sesame", Expect: "format", Ciphertext: set(phrase, 39, 0, 4, 0, 1)},
		{Name: "wrong-key", Comment: "another key", Key: keyLine(envelope.Key{9}), Expect: "key", Ciphertext: one},
	} {
		v.Name, v.Model = "compact-"+v.Name, "tiny"
		record(t, "v2", v, map[bool]string{true: sentence[:37]}[v.Expect == "success"])
	}

	add("future-version", "version 3", "format", "", set(one, 8, 3))
	add("sealed-variant", "variant 0, which only format 1 has", "format", "", set(one, 9, 0))
	add("unknown-secret", "a third kind of secret", "format", "", set(one, 10, 2))
	add("zero-chunk", "chunks of no tokens", "format", "", set(one, 11, 0, 0))
	add("huge-group", "groups of 4 MiB", "format", "", set(one, 11, 0x10, 0, 4, 0))
	add("changed-chunk", "a header field changed within its limits", "key", "", flip(one, 12))
	add("changed-mac", "a bit of the header's MAC", "key", "", flip(one, header2-1))
	add("cut-header", "ends inside the header", "damaged", "", one[:30])
	add("no-segments", "ends after the header", "damaged", "", one[:header2])
	add("changed-theta", "a bit of θ", "damaged", "", flip(one, header2+14))
	add("cut-tag", "the last byte is missing", "damaged", "", one[:len(one)-1])
	add("extra-byte", "a byte after the end", "damaged", "", append(slices.Clone(one), 0))
	add("changed-segment", "a bit of the second segment", "damaged", long[:80], flip(two, len(two)-20))
	add("no-last-segment", "ends after a full segment", "damaged", long[:80], two[:header2+16400])

	// These need the key to make: the seal is sound, and what it holds is not.
	forge := func(name, comment, expect string, change func(header, stream []byte) []byte) {
		add(name, comment, expect, "", reseal(t, one, change))
	}
	forge("long-group", "a group claims a million bytes", "damaged", func(_, s []byte) []byte { return slices.Concat([]byte{0xc0, 0x84, 0x3d}, s[1:]) })
	forge("long-number", "a number of four bytes", "damaged", func(_, s []byte) []byte { return slices.Concat([]byte{s[0] | 0x80, 0x80, 0x80, 0}, s[1:]) })
	forge("many-tokens", "more tokens than bytes", "damaged", func(_, s []byte) []byte { return set(s, 1, 38) })
	forge("huge-theta", "θ is one byte past its limit", "damaged", func(_, s []byte) []byte {
		return slices.Concat(s[:11], []byte{0xe9, 2}, make([]byte, 8*37+65))
	})
	forge("short-stream", "the stream ends inside θ", "damaged", func(_, s []byte) []byte { return s[:14] })
	forge("bad-padding", "padding that is not zeros", "damaged", func(_, s []byte) []byte { return append(s, 1) })
	forge("wrong-digest", "θ recites something other than what was digested", "digest", func(_, s []byte) []byte { return flip(s, 2) })
	forge("wrong-length", "the text is shorter than its group claims", "digest", func(_, s []byte) []byte { return set(s, 0, 38) })
	forge("wrong-model", "made for a model with another ID", "model", func(h, s []byte) []byte { h[38]++; return s })
	forge("past-context", "chunks longer than the model's context", "format", func(h, s []byte) []byte { h[11], h[12] = 0, 129; return s })
}
