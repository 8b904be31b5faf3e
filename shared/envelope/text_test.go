package envelope_test

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"lmcipher/shared/envelope"
)

func quote(text, mark string) string { return mark + strings.ReplaceAll(text, "\n", "\n"+mark) }

func TestArmorIsFoundInMail(t *testing.T) {
	block := armor(t, seal(t, key, message))
	mail := "Hi Jos\xe9,\n\nhere it is:\n\n" + block + "\n-- \nAda\n"
	for name, form := range map[string]string{
		"greeting and signature": mail,
		"quoted":                 "On Monday, Ada wrote:\n" + quote(mail, "> "),
		"quoted deeply":          quote(quote(quote(mail, "> "), ">"), " | "),
		"code fence":             "```text\n" + block + "```",
		"one line":               strings.ReplaceAll(quote(mail, "> "), "\n", " "),
		"no line breaks":         strings.ReplaceAll(mail, "\n", ""),
		"wrapped in a marker":    strings.ReplaceAll(mail, "LMCIPHER ", "LMCIPHER\n> "),
		"invisible marks":        strings.ReplaceAll(mail, "A", "A\u200b"),
		"dashes of a chat":       strings.ReplaceAll(mail, "--", "—"),
		"dashes of a blog":       strings.ReplaceAll(mail, "-----", "—–"),
		"unbreakable hyphens":    strings.ReplaceAll(mail, "-", "\u2011"),
		"hyphens before":         "--------" + block + "--------",
		"markers mentioned":      "Copy from -----BEGIN LMCIPHER MESSAGE----- to -----END LMCIPHER MESSAGE-----\n" + block + "Is -----BEGIN LMCIPHER MESSAGE----- in it?",
		"long thread":            strings.Repeat("é word\n", 1<<15) + block + strings.Repeat("\n", 1<<17),
	} {
		if got, err := open(key, strings.NewReader(form)); got != message || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	// The search keeps a window of some 4 KiB, whose edge must not hide the block.
	for n := 4050; n < 4100; n++ {
		if _, err := open(key, strings.NewReader(strings.Repeat("x", n)+block)); err != nil {
			t.Errorf("after %d bytes: %v", n, err)
		}
	}
}

func TestMarkupInArmorGetsAdvice(t *testing.T) {
	block := armor(t, seal(t, key, "short"))
	for name, source := range map[string]string{
		"HTML":             strings.ReplaceAll(block, "\n", "<br>"),
		"quoted-printable": strings.Replace(block, "iUxN", "iUxN=\n", 1),
	} {
		if _, err := open(key, strings.NewReader(source)); err == nil || !strings.Contains(err.Error(), "copy the text as it is shown") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestTwoMessagesAreRefused(t *testing.T) {
	binary := string(seal(t, key, "short"))
	block := armor(t, []byte(binary))
	for i, input := range []string{block + block, "One:\n" + block + "Two:\n" + quote(block, "> "), binary + binary, block + binary, binary + block, block + strings.ReplaceAll(block, "--", "—")} {
		got, err := open(key, strings.NewReader(input))
		if got != "" || !errors.Is(err, envelope.ErrDamaged) || !strings.Contains(err.Error(), "more than one message") {
			t.Errorf("input %d: got %q, %v", i, got, err)
		}
	}
}

func TestEndlessTextAfterArmorIsRefused(t *testing.T) {
	_, err := open(key, io.MultiReader(strings.NewReader(armor(t, seal(t, key, message))), endless('\n')))
	if !errors.Is(err, envelope.ErrFormat) {
		t.Error(err)
	}
}

func TestKeyFilesAsPasted(t *testing.T) {
	other := envelope.Key{4}
	a, b := string(key.File()), string(other.File())
	lineA, lineB := strings.Split(a, "\n")[1], strings.Split(b, "\n")[1]
	joined := func(file, gap string) string { return strings.ReplaceAll(file, "\n", gap) }
	for file, want := range map[string]envelope.Keys{
		a + b:                            {key, other},
		a + a:                            {key},
		joined(a, " "):                   {key},
		joined(a+b, ""):                  {key, other},
		quote(a, "> "):                   {key},
		lineA + " # laptop":              {key},
		"# work key " + lineA:            {key},
		"# " + lineB + "\n" + a:          {key},
		"# old " + lineB + "\n" + a:      {key},
		"# " + joined(b, " ") + "\n" + a: {key},
		"# " + joined(b, " "):            nil,
		"# " + lineB:                     nil,
		joined(a[:len(a)-2], " "):        nil,
	} {
		if got, err := envelope.ReadKeys(strings.NewReader(file)); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q gave %d keys and %v", file, len(got), err)
		}
	}
}

func TestSeveralKeysDecryptButDoNotEncrypt(t *testing.T) {
	keys := envelope.Keys{{4}, key, {5}}
	for _, k := range keys {
		if got, err := open(keys, bytes.NewReader(seal(t, envelope.Keys{k}, message))); got != message || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
	}
	if _, err := open(keys, bytes.NewReader(seal(t, envelope.Key{6}, message))); !errors.Is(err, envelope.ErrKey) {
		t.Errorf("with none of the keys: %v", err)
	}
	if _, err := envelope.NewWriter(io.Discard, keys, params, rand.NewChaCha8([32]byte{})); err == nil || !strings.Contains(err.Error(), "3 keys") {
		t.Errorf("encrypting: %v", err)
	}
}
