package selm

import (
	"bytes"
	"os"
	"testing"

	"lmcipher/shared/backend/cpu"
	"lmcipher/shared/envelope"
	"lmcipher/shared/gpt"
)

// The model is a small Qwen3, whose tokenizer asks for NFC, less the token for 0xff.
func TestEveryVariantKeepsAnyBytesOnALlamaModel(t *testing.T) {
	model, err := gpt.Load(func(name string) ([]byte, error) {
		data, err := os.ReadFile("../gpt/testdata/qwen3/" + name)
		if name == gpt.TokenizerFile {
			data = bytes.Replace(data, []byte(`"ÿ":`), []byte(`"unused":`), 1)
		}
		return data, err
	})
	if err != nil {
		t.Fatal(err)
	}
	if token := model.Tokenizer.Encode([]byte{0xff})[0]; token != 0 && token < 257 {
		t.Fatalf("0xff still has its own token, %d", token)
	}
	b, text := cpu.New(model, 2), []byte("cafe\u0301 \x00\xff 1984")
	for _, o := range []Options{{}, {Tune: envelope.TuneAll}, {Variant: envelope.Compact}, {Variant: envelope.Original, Tune: envelope.TuneAll}} {
		ciphertext := reproducibly(t, "llama", b, testKey, string(text), o)
		if got, err := decrypt(t, b, testKey, ciphertext); err != nil || !bytes.Equal(got, text) {
			t.Errorf("%v, tuning %v: got %q, %v", o.Variant, o.Tune, got, err)
		}
	}
}
