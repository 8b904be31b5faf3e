package selm

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"flag"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/backend"
	"lmcipher/shared/envelope"
	"lmcipher/shared/vectors"
)

var addVectors = flag.Bool("add-vectors", false, "write the test vectors that do not exist yet")

// record adds a vector. One that exists is never rewritten: it stands for files that users have.
func record(t *testing.T, folder string, v vectors.Vector, released string) {
	dir := "../vectors/" + folder + "/"
	var index []vectors.Vector
	data, err := os.ReadFile(dir + "index.json")
	if err := errors.Join(err, json.Unmarshal(data, &index)); err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(index, func(old vectors.Vector) bool { return old.Name == v.Name }) {
		return
	}
	sum := sha256.Sum256([]byte(released))
	v.Released = hex.EncodeToString(sum[:])
	if v.Passphrase == "" && v.Key == "" {
		v.Key = keyLine(testKey)
	}
	data, err = json.MarshalIndent(append(index, v), "", " ")
	if err := errors.Join(err, os.WriteFile(dir+"index.json", append(data, '\n'), 0o644), os.WriteFile(dir+v.Name+".lmc", v.Ciphertext, 0o644)); err != nil {
		t.Fatal(err)
	}
}

// set returns a copy of data with other bytes from an offset on.
func set(data []byte, at int, value ...byte) []byte {
	return slices.Replace(slices.Clone(data), at, at+len(value), value...)
}

func flip(data []byte, at int) []byte { return set(data, at, data[at]^1) }

func keyLine(k envelope.Key) string { return strings.Split(string(k.File()), "\n")[1] }

// reproducibly encrypts with a salt that follows from the vector's name.
func reproducibly(t *testing.T, name string, b backend.Backend, secret envelope.Secret, text string, o Options) []byte {
	o.Salt = rand.NewChaCha8(sha256.Sum256([]byte(name)))
	return encrypt(t, b, secret, []byte(text), o)
}

// reluctant gives up on its first batches.
type reluctant struct {
	backend.Backend
	refusals *int
}

func (r reluctant) Fit(ctx context.Context, tasks []backend.Task, o backend.Optimiser) ([]backend.Result, error) {
	if *r.refusals--; *r.refusals >= 0 {
		return make([]backend.Result, len(tasks)), nil
	}
	return r.Backend.Fit(ctx, tasks, o)
}

const sentence = "The tide tables were wrong again, and the keeper said so in his log: «naïve» — 灯台.\n"

func TestAddVectors(t *testing.T) {
	if !*addVectors {
		t.Skip("run with -add-vectors to write new vectors")
	}
	b, usual := onTiny(), Options{ModelName: "tiny"}
	add := func(name, comment, expect, released string, ciphertext []byte) {
		record(t, "v1", vectors.Vector{Name: name, Comment: comment, Model: "tiny", Expect: expect, Ciphertext: ciphertext}, released)
	}
	good := func(name, comment string, b backend.Backend, text string, o Options) []byte {
		o.ModelName = "tiny"
		ciphertext := reproducibly(t, name, b, testKey, text, o)
		add(name, comment, "success", text, ciphertext)
		return ciphertext
	}
	everyByte := make([]byte, 256)
	for i := range everyByte {
		everyByte[i] = byte(i)
	}
	long := strings.Repeat(sentence, 4)
	good("empty", "an empty message", b, "", usual)
	good("one-byte", "a message of one byte", b, "x", usual)
	good("every-byte", "each byte value, in four full chunks", b, string(everyByte), usual)
	good("tune-all", "all layers tuned, with 4-bit coordinates", b, long[:150], Options{Tune: envelope.TuneAll})
	good("fixed-dim", "a dimension that the rank and 8 do not divide", b, sentence, Options{Dim: 1501})
	good("retried", "chunks stored at their second or third attempt", reluctant{b, new(2)}, sentence, usual)
	good("full-groups", "two full groups, so the last is empty", b, long[:256], Options{Set: map[string]float64{"group": 2}})
	original := good("original", "the paper's original variant, in two windows", b, long[:120], Options{Variant: envelope.Original, Dim: 3000})
	good("l2", "the paper's variant with a norm target", b, sentence[:20], Options{Variant: envelope.L2, Dim: 1000})
	good("dist", "the paper's variant with a normal target", b, sentence[:8], Options{Variant: envelope.Dist, Dim: 2000})
	// These margins are narrow, so that the model's own logits must be right too.
	good("tight-all", "all layers at a low gain, with 3-bit coordinates", b, long[:256], Options{
		Tune: envelope.TuneAll, Set: map[string]float64{"bits": 3, "gain": 6, "hinge": 0.1, "rate": 0.3, "max-steps": 2000},
	})
	good("tight-original", "the paper's method in few dimensions, stopped at once", b, long[:90], Options{
		Variant: envelope.Original, Dim: 900, Set: map[string]float64{"check-every": 1, "max-steps": 500},
	})
	one := good("text", "a full chunk and a short one", b, sentence, usual)
	three := good("groups", "two full groups and a short one", b, long[:300], Options{Set: map[string]float64{"group": 2}})

	var text bytes.Buffer
	w := envelope.NewArmorWriter(&text)
	if _, err := w.Write(one); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	armor := text.String()
	utf16 := []byte{0xff, 0xfe}
	for _, c := range []byte("\r\n" + strings.ReplaceAll(armor, "\n", "\r\n") + "\r\n") {
		utf16 = append(utf16, c, 0)
	}
	add("armor", "the vector text, armored", "success", sentence, []byte(armor))
	add("armor-utf16", "armor in UTF-16, with CRLF and blank lines", "success", sentence, utf16)
	add("armor-no-end", "armor without its END line", "damaged", "", []byte(armor[:strings.Index(armor, "-----END")]))
	add("armor-trailing", "text after the END line", "success", sentence, []byte(armor+"P.S.\n"))
	add("armor-quoted", "armor quoted twice in a mail", "success", sentence, []byte(strings.ReplaceAll("Ada wrote:\n"+armor+"Ada", "\n", "\n> > ")+"\n"))
	add("armor-bad-character", "a character that is not base64", "damaged", "", []byte(armor[:300]+"!"+armor[301:]))

	phrase := reproducibly(t, "passphrase", b, envelope.Passphrase("caf\u00e9 au lait"), sentence, usual)
	for _, v := range []vectors.Vector{
		{Name: "passphrase", Comment: "a passphrase, given here in decomposed form", Passphrase: "cafe\u0301 au lait", Expect: "success", Ciphertext: phrase},
		{Name: "wrong-passphrase", Comment: "another passphrase", Passphrase: "cafe au lait", Expect: "key", Ciphertext: phrase},
		{Name: "huge-argon2", Comment: "asks for 256 MiB and 1 KiB", Passphrase: "caf\u00e9 au lait", Expect: "format", Ciphertext: set(phrase, 24, 0, 4, 0, 1)},
		{Name: "wrong-key", Comment: "another key", Key: keyLine(envelope.Key{9}), Expect: "key", Ciphertext: one},
	} {
		v.Model = "tiny"
		record(t, "v1", v, map[bool]string{true: sentence}[v.Expect == "success"])
	}

	const header = 95 + len("tiny") + 32
	const group = 4 + 16 + 2*161 + 16
	add("bad-magic", "a changed first line", "format", "", flip(one, 1))
	add("future-version", "version 2, with format 1's fields", "format", "", set(one, 8, 2))
	add("unknown-variant", "variant 200", "format", "", set(one, 9, 200))
	add("zero-chunk", "chunks of no bytes", "format", "", set(one, 12, 0, 0))
	add("huge-dim", "four billion coordinates", "format", "", set(one, 16, 0xff, 0xff, 0xff, 0xff))
	add("escape-in-name", "a control character in the model's name", "format", "", set(one, 95, 0x1b))
	add("changed-gain", "a header field changed within its limits", "key", "", flip(one, 23))
	add("changed-salt", "a bit of the salt", "key", "", flip(one, 30))
	add("changed-mac", "a bit of the header's MAC", "key", "", flip(one, header-1))
	add("cut-header", "ends inside the header", "damaged", "", one[:60])
	add("no-groups", "ends after the header", "damaged", "", one[:header])
	add("huge-group", "a group claims 4 GB", "damaged", "", set(one, header, 0xff, 0xff, 0xff, 0xff))
	add("changed-theta", "a bit of θ", "damaged", "", flip(one, header+40))
	add("changed-float", "the lowest bit of a coordinate that is stored in the clear", "damaged", "", flip(original, header+4+16+1+3))
	add("changed-tag", "a bit of the last tag", "damaged", long[:256], flip(three, len(three)-1))
	add("cut-tag", "the last byte is missing", "damaged", long[:256], three[:len(three)-1])
	add("no-last-group", "ends after a full group", "damaged", long[:256], three[:header+2*group])
	add("extra-byte", "a byte after the end", "damaged", long[:256], append(slices.Clone(three), 0))
	first, second, last := three[header:header+group], three[header+group:header+2*group], three[header+2*group:]
	add("dropped-group", "the second group is missing", "damaged", long[:128], slices.Concat(three[:header], first, last))
	add("swapped-groups", "the first two groups change places", "damaged", "", slices.Concat(three[:header], second, first, last))

	// These two need the key to make: the seal is sound, and what it holds is not.
	forge := func(name string, change func(*envelope.Params, []byte)) []byte {
		encoder, p, _ := usual.encoder(b.Model())
		claimed := []byte(sentence)
		change(&p, claimed)
		var out bytes.Buffer
		w, err := envelope.NewWriter(&out, testKey, p, rand.NewChaCha8(sha256.Sum256([]byte(name))))
		if err != nil {
			t.Fatal(err)
		}
		records, err := encoder.Memorise(t.Context(), newJob(b, w, usual, new(Stats)), [][]byte{[]byte(sentence)})
		if err := errors.Join(err, w.WriteGroup(claimed, records[0])); err != nil {
			t.Fatal(err)
		}
		return out.Bytes()
	}
	add("wrong-digest", "θ recites something other than what was digested", "digest", "", forge("wrong-digest", func(_ *envelope.Params, text []byte) { text[0]++ }))
	add("wrong-model", "made for a model with another ID", "model", "", forge("wrong-model", func(p *envelope.Params, _ []byte) { p.ModelID[0]++ }))
}
